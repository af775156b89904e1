//! One test for each case. The build script writes them.

#![allow(non_snake_case)]

include!(concat!(env!("OUT_DIR"), "/cases.rs"));
