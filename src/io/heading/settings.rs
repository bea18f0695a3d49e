//! The values that a simulator was given, where it writes them as `name=value`.

/// A name and its value, as the file has them.
pub(in crate::io) type Setting = (String, String);

/// The settings in `{t=2; w=10}`, `(Mesh Pass=2)` or `- t='2mm' w='1mm'`, and the text without them.
pub(in crate::io) fn take_settings(mut text: &str) -> (String, Vec<Setting>) {
    let mut rest = String::new();
    let mut settings = Vec::new();
    while let Some((before, after)) = text.split_once('=') {
        let key = before.rsplit([';', ',', '{', '(', ')', ']', '-']).next().unwrap_or_default();
        rest += &before[..before.len() - key.len()];
        let after = after.trim_start();
        let (value, after) = match after.strip_prefix('\'') {
            Some(quoted) => quoted.split_once('\'').unwrap_or((quoted, "")),
            None if after.starts_with('{') => ("", after),
            None => after.split_at(after.find([';', '}', ')', ' ']).unwrap_or(after.len())),
        };
        settings.extend((!value.is_empty()).then(|| (key.trim().to_owned(), value.to_owned())));
        text = after;
    }
    (rest + text, settings)
}
