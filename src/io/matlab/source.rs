//! MATLAB text as statements, and its literal matrices.

use ndarray::Array2;

use crate::io::file;

pub(super) struct Statement {
    pub(super) line: usize,
    pub(super) text: String,
}

impl Statement {
    /// The text without spaces, which matter only inside a matrix.
    pub(super) fn code(&self) -> String {
        self.text.split_whitespace().collect()
    }
}

/// Splits at line ends, commas and semicolons outside brackets, and drops comments.
pub(super) fn statements(text: &str) -> Vec<Statement> {
    let mut statements = vec![Statement { line: 1, text: String::new() }];
    let (mut depth, mut in_block_comment) = (0usize, false);
    for (line, content) in file::lines(text) {
        in_block_comment = content.trim() == "%{" || (in_block_comment && content.trim() != "%}");
        let code =
            if in_block_comment { "" } else { content.split('%').next().unwrap_or_default() };
        let (code, ending) =
            code.split_once("...").map_or((code, ';'), |(before, _)| (before, ' '));
        for c in code.chars().chain([ending]) {
            depth = if "([{".contains(c) {
                depth + 1
            } else {
                depth.saturating_sub(usize::from(")]}".contains(c)))
            };
            let last = statements.len() - 1;
            let current = &mut statements[last];
            if current.text.is_empty() {
                current.line = line;
            }
            match (depth == 0 && ",;".contains(c), current.text.is_empty()) {
                (true, false) => statements.push(Statement { line, text: String::new() }),
                (false, empty) if !(empty && c.is_whitespace()) => current.text.push(c),
                _ => {}
            }
        }
    }
    statements.retain(|statement| !statement.text.is_empty());
    statements
}

/// A number, or a bracketed matrix of plain numbers. Anything else is an expression.
pub(super) fn matrix(text: &str) -> Option<Array2<f64>> {
    let text = text.trim();
    let inner = text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(text);
    let mut values = Vec::new();
    let mut rows = 0;
    let mut width = None;
    for row in inner.split(';').filter(|row| !row.trim().is_empty()) {
        let start = values.len();
        for word in
            row.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
        {
            values.push(word.parse::<f64>().ok().filter(|value| value.is_finite())?);
        }
        rows += 1;
        if *width.get_or_insert(values.len() - start) != values.len() - start {
            return None;
        }
    }
    // Without brackets, `1 -2` is a subtraction.
    (values.len() == 1 || (inner.len() < text.len() && !values.is_empty())).then_some(())?;
    Array2::from_shape_vec((rows, width?), values).ok()
}
