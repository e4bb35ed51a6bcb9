//! Selection through the library, against answers worked out by other means.

mod exact;
mod invariance;
mod oracle;
mod stopping;
mod study;
mod tables;
