//! Comparing what a page shows with what was printed.

/// Whether the lines agree, where a shown line of `...` stands for any number of lines.
pub(crate) fn agrees(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skip| agrees(rest, &printed[skip..])),
        ([one, shown @ ..], [other, printed @ ..]) => {
            let (one, other) = (words(one), words(other));
            one.len() == other.len()
                && one.iter().zip(other).all(|(one, other)| same(one, other))
                && agrees(shown, printed)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

fn words(line: &str) -> Vec<&str> {
    let words = line.split([' ', ',', '(', ')', '±', ':', ';']);
    words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).collect()
}

/// Whole numbers are counts, and must be equal. Others may round the other way on another CPU.
fn same(shown: &str, printed: &str) -> bool {
    let (Ok(one), Ok(other)) = (shown.parse::<f64>(), printed.parse::<f64>()) else {
        return shown == printed;
    };
    // Trailing zeros are not printed, so the finer of the two tells the precision.
    let rounding = 1.01 * last_place(shown).min(last_place(printed));
    let is_count = |word: &str| !word.contains(['.', 'e']);
    let slack = rounding.min(0.1 * one.abs()).max(1e-9 * one.abs());
    shown == printed || !(is_count(shown) && is_count(printed)) && (one - other).abs() <= slack
}

fn last_place(number: &str) -> f64 {
    let (digits, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    10_f64.powf(exponent.parse::<f64>().expect("an exponent") - decimals as f64)
}

#[test]
fn only_the_last_digit_and_the_spacing_may_differ() {
    for (shown, printed, expected) in [
        ("RSS 331.6033, on 300 rows.", "RSS  331.6034, on 300 rows.", true),
        ("RSS 331.6033", "RSS 331.6035", false),
        ("0.54 6.7095e-6", "0.5401 6.7094e-6", true),
        ("0.54", "0.5402", false),
        ("1e-5", "2e-5", false),
        ("1,-0.6143447150508425", "1,-0.6143447150508999", true),
        ("on 300 rows", "on 301 rows", false),
        ("optimal", "unproved", false),
        ("a b", "a b c", false),
        ("a\n...\nd", "a\nb\nc\nd", true),
        ("a\n...\nd", "a\nd\ne", false),
        ("a", "a\nb", false),
    ] {
        let lines = |text: &'static str| text.lines().collect::<Vec<_>>();
        assert_eq!(agrees(&lines(shown), &lines(printed)), expected, "{shown:?}, {printed:?}");
    }
}
