//! Dates, which are read as the text that a CSV file would have for them.

use chrono::{NaiveDateTime, NaiveTime};

/// `2024-01-31`, or `2024-01-31 09:30:00` if the time is not midnight.
pub(super) fn text(moment: NaiveDateTime) -> String {
    if moment.time() == NaiveTime::MIN { moment.date().to_string() } else { moment.to_string() }
}
