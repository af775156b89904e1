//! Draws from a `pick`.

use std::rc::Rc;

use super::{Choice, Datum, Draw, Value, canonical, size};
use crate::sort::{ranking, sort_by};

/// Lists up to this long are read whole, which lets a draw echo an earlier value.
const SHORT: usize = 8;

/// An iterator without its type.
pub(super) trait Items {
    fn type_name(&self) -> &'static str;
    fn exact_len(&self) -> Option<usize>;
    fn nth_value(&mut self, n: usize) -> Option<Value>;
    fn all_values(&mut self) -> Vec<Value>;
}

impl<I: Iterator<Item: Datum>> Items for I {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<I>()
    }

    fn exact_len(&self) -> Option<usize> {
        let (least, most) = self.size_hint();
        most.filter(|&most| most == least)
    }

    fn nth_value(&mut self, n: usize) -> Option<Value> {
        Some(Rc::new(self.nth(n)?))
    }

    fn all_values(&mut self) -> Vec<Value> {
        let mut values = Vec::<Value>::new();
        for item in self {
            values.push(Rc::new(item));
        }
        values
    }
}

/// Whether an iterator of this type yields the same order in every process. A wrong "no" only
/// costs a sort, so anything unknown that reads the model gets one.
pub(super) fn is_ordered(type_name: &str, constant: bool) -> bool {
    const ORDERED: [&str; 6] =
        ["btree::", "slice::iter", "array::iter", "vec_deque::", "ops::range::", "option::"];
    const UNKNOWN: [&str; 2] = ["vec::into_iter", "dyn "];
    let has = |part: &&str| type_name.contains(part);
    // The innermost source comes first in the name; what follows is the type of its items.
    let source = type_name.split('<').find(|part| !part.contains("iter::adapters")).unwrap_or("");
    !has(&"hash")
        && (constant
            || ORDERED.iter().any(|part| source.contains(part)) && !UNKNOWN.iter().any(has))
}

impl Draw<'_> {
    /// Picks from items that were made for this draw.
    pub(super) fn pick_lazily(&mut self, items: &mut dyn Items) -> Option<Value> {
        let judge = || is_ordered(items.type_name(), false);
        let ordered = match self.field() {
            Some(field) => *self.kit.sites[field.site].ordered.get_or_insert_with(judge),
            None => judge(),
        };
        // A long list is not read whole, so that a step does not cost more as the context grows.
        if ordered
            && self.wanted().is_none()
            && let Some(len) = items.exact_len().filter(|&len| len > SHORT)
        {
            let index = self.fresh_index(len);
            let value = items.nth_value(index)?;
            self.kit.choices.push(Choice::Pick { index, len, value: Some(Rc::clone(&value)) });
            return Some(value);
        }
        let list = items.all_values();
        let list = if ordered { list } else { self.sorted(list) };
        self.pick(&list)
    }

    pub(super) fn sorted(&self, mut list: Vec<Value>) -> Vec<Value> {
        match self.codec().order {
            Some(order) => {
                sort_by(&mut list, |a, b| order(&**a, &**b));
                list
            }
            None => {
                let sizes: Vec<_> = list.iter().map(|value| size(value)).collect();
                let ranks = ranking(list.len(), &|a, b| sizes[a].cmp(&sizes[b]));
                ranks.into_iter().map(|at| Rc::clone(&list[at])).collect()
            }
        }
    }

    pub(super) fn pick(&mut self, list: &[Value]) -> Option<Value> {
        let len = list.len();
        if len == 0 {
            return self.empty();
        }
        let index = match self.wanted() {
            None => {
                let echoed = self.echo().and_then(|choice| self.find(list, choice));
                echoed.unwrap_or_else(|| self.fresh_index(len))
            }
            Some((None, _)) => 0,
            Some((Some(choice), repair)) => match (self.find(list, choice), choice) {
                (Some(index), _) => index,
                (None, Choice::Pick { index, .. }) if repair => (*index).min(len - 1),
                (None, _) if repair => 0,
                (None, _) => return self.outside(),
            },
        };
        self.kit.choices.push(Choice::Pick { index, len, value: Some(Rc::clone(&list[index])) });
        Some(Rc::clone(&list[index]))
    }

    fn find(&self, list: &[Value], choice: &Choice) -> Option<usize> {
        let (value, hint) = match choice {
            Choice::Pick { index, value: None, .. } => {
                return (*index < list.len()).then_some(*index);
            }
            Choice::Pick { index, value: Some(value), .. } => (Rc::clone(value), *index),
            Choice::Given(value) => (Rc::clone(value), 0),
            Choice::Handle(number) => (Rc::new(crate::Handle(*number)) as Value, list.len() - 1),
            Choice::Grown(grown) => (grown.value.clone()?, 0),
            Choice::Named(named) => {
                let ((name, hint), mut places) = (&**named, 0..list.len());
                let alike = |at: &usize| list.get(*at).is_some_and(|item| canonical(item) == *name);
                return Some(*hint).filter(alike).or_else(|| places.find(alike));
            }
            Choice::Int { .. } => return None,
        };
        if hint < list.len() && Rc::ptr_eq(&list[hint], &value) {
            return Some(hint);
        }
        if !super::value::same_type(&*value, &*list[0]) {
            // A value that came from another process is only its text.
            return self.find(list, &Choice::Named((canonical(&value), hint).into()));
        }
        let codec = self.codec();
        let same = |item: &Value| codec.same(&**item, &*value);
        if list.get(hint).is_some_and(same) { Some(hint) } else { list.iter().position(same) }
    }
}
