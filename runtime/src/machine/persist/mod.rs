//! Models, contexts and events through serde.

mod record;
mod restore;
mod snapshot;
mod time;

pub use record::{Form, Load, Named, Record, Save, Variants, load_record, load_variant, read_enum};
pub use restore::restore;
pub use serde::de::VariantAccess;
pub use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use snapshot::save;

#[cfg(feature = "testing")]
pub(crate) use snapshot::outline;
