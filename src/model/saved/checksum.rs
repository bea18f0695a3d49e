//! A hash of a model's values, not of its text, so that reformatting a file does not change it.

use serde_json::Value;

/// 64-bit FNV-1a, in hexadecimal. `docs/file-formats.md` gives the bytes that go in.
pub(super) fn of(value: &Value) -> String {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    walk(value, &mut |bytes| {
        bytes
            .iter()
            .for_each(|&byte| hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
    });
    format!("{hash:016x}")
}

fn walk(value: &Value, add: &mut impl FnMut(&[u8])) {
    match value {
        Value::Null => add(b"n"),
        Value::Bool(value) => add(if *value { b"t" } else { b"f" }),
        // Adding 0 makes -0 and 0 one value, as some tools write them alike.
        Value::Number(number) => add(&(number.as_f64().unwrap_or(0.0) + 0.0).to_le_bytes()),
        Value::String(text) => add(text.as_bytes()),
        Value::Array(items) => items.iter().for_each(|item| walk(item, add)),
        Value::Object(fields) => {
            // Another crate may have told serde_json to keep the file's order.
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_unstable_by_key(|(key, _)| *key);
            for (key, value) in fields {
                add(key.as_bytes());
                walk(value, add);
            }
        }
    }
    add(b";");
}
