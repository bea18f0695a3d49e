//! The lines of a Touchstone file.

use super::{Format, Layout, Network, point_len};
use crate::Result;
use crate::dataset::{Conversion, Unit};
use crate::error::{ensure, error};
use crate::io::file;
use crate::util::{limits, text};

/// The reference impedance of a file that gives none.
const DEFAULT_OHM: f64 = 50.0;

/// A line's content, and its comment.
fn cut_comment(line: &str) -> (&str, &str) {
    let (content, comment) = line.split_once('!').unwrap_or((line, ""));
    (content.trim_matches(|c: char| c.is_whitespace() || c == '\u{1a}'), comment.trim())
}

/// Whether a text starts with a version or an option line, even a faulty one, and not with a table's comment.
pub(in crate::io) fn begins_like_it(text: &str) -> bool {
    let mut lines = file::lines(text)
        .map(|(_, line)| cut_comment(line).0.to_lowercase())
        .filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let Some(options) = first.strip_prefix('#') else { return first.starts_with("[version]") };
    let words: Vec<_> = options.split_whitespace().collect();
    let is_own = |word: &str| ["s", "y", "z", "ma", "ri", "r"].contains(&word);
    let known = words
        .iter()
        .filter(|word| is_own(word) || Unit::parse(word).is_some() || impedance(word).is_some());
    let is_two_port_point = |line: String| {
        line.split_whitespace().filter(|word| impedance(word).is_some()).count() == 9
    };
    (words.is_empty() || 2 * known.count() > words.len())
        && (words.iter().any(|word| is_own(word)) || lines.next().is_some_and(is_two_port_point))
}

pub(super) fn parse(text: &str, named_ports: Option<usize>) -> Result<Network> {
    let mut parser = Parser { ports: named_ports, ..Parser::default() };
    for (number, line) in file::lines(text) {
        let (line, comment) = cut_comment(line);
        if parser.lines.is_empty() && !comment.is_empty() {
            parser.comments.push(comment.to_owned());
        }
        parser.line(number, line).map_err(|error| error.at(format_args!("line {number}")))?;
    }
    parser.finish()
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Network,
    /// Version 2, before `[Network Data]`: reference impedances may run over several lines.
    Reference,
    Information,
    Noise,
    End,
}

#[derive(Default)]
struct Parser {
    is_version_2: bool,
    options: Option<Options>,
    /// Those of `[Reference]`, which overrule the option line's.
    references_ohm: Vec<f64>,
    comments: Vec<String>,
    ports: Option<usize>,
    layout: Option<Layout>,
    two_port_order: Option<Layout>,
    points: Option<usize>,
    section: Section,
    values: Vec<f64>,
    /// The number and the count of values of each line of data.
    lines: Vec<(usize, usize)>,
}

impl Parser {
    fn line(&mut self, number: usize, line: &str) -> Result<()> {
        match (line.split_at_checked(1), self.section) {
            _ if line.is_empty() => Ok(()),
            (_, Section::End) => Err(error!(InvalidData, "there is more after [End]")),
            (Some(("[", keyword)), _) => self.keyword(&keyword.to_lowercase()),
            (_, Section::Information) => Ok(()),
            (Some(("#", options)), _) if self.options.is_none() => {
                self.options = Some(parse_options(options)?);
                Ok(())
            }
            (Some(("#", _)), _) | (_, Section::Noise) => Ok(()),
            (_, Section::Reference) => self.references(line),
            _ => self.data(number, line),
        }
    }

    fn keyword(&mut self, line: &str) -> Result<()> {
        let (keyword, value) =
            line.split_once(']').ok_or_else(|| error!(InvalidData, "a keyword lacks its `]`"))?;
        let keyword =
            keyword.replace(['_', '-'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
        let value = value.trim();
        let count = || {
            value.parse().map_err(|_| {
                error!(InvalidData, "[{keyword}] needs a whole number, not {}", text::quoted(value))
            })
        };
        match (&*keyword, value) {
            ("end information", _) => self.section = Section::Network,
            _ if self.section == Section::Information => {}
            ("begin information", _) => self.section = Section::Information,
            ("version", _) => {
                ensure!(
                    value.starts_with(['1', '2']),
                    Unsupported,
                    "Touchstone version {} is not supported",
                    text::quoted(value)
                );
                self.is_version_2 = value.starts_with('2');
            }
            ("number of ports", _) => self.ports = Some(count()?),
            ("number of frequencies", _) => self.points = Some(count()?),
            ("number of noise frequencies", _) | ("matrix format", "full") => {}
            ("matrix format", "lower") => self.layout = Some(Layout::Lower),
            ("matrix format", "upper") => self.layout = Some(Layout::Upper),
            ("two port data order", "12_21") => self.two_port_order = Some(Layout::Rows),
            ("two port data order", "21_12") => self.two_port_order = Some(Layout::Columns),
            ("reference", _) => {
                self.section = Section::Reference;
                self.references(value)?;
            }
            ("network data", _) => self.section = Section::Network,
            ("noise data", _) => self.section = Section::Noise,
            ("end", _) => self.section = Section::End,
            ("mixed mode order", _) => {
                return Err(error!(
                    Unsupported,
                    "mixed-mode data is not supported; export single-ended S-parameters"
                ));
            }
            _ => {
                return Err(error!(
                    InvalidData,
                    "{} is not a known keyword and value",
                    text::quoted(&format!("[{line}"))
                ));
            }
        }
        Ok(())
    }

    fn references(&mut self, line: &str) -> Result<()> {
        for word in line.split_whitespace() {
            let ohm = impedance(word)
                .ok_or_else(|| error!(InvalidData, "{} is not an impedance", text::quoted(word)))?;
            self.references_ohm.push(ohm);
        }
        Ok(())
    }

    fn data(&mut self, number: usize, line: &str) -> Result<()> {
        ensure!(
            self.options.is_some(),
            InvalidData,
            "{} comes before the option line, such as `# GHz S MA R 50`",
            text::quoted(line)
        );
        let start = self.values.len();
        for word in line.split_ascii_whitespace() {
            // Some analysers follow their locale's decimal comma. A Touchstone file groups no digits.
            let value =
                word.parse::<f64>().or_else(|_| word.replace(',', ".").replace('−', "-").parse());
            // A magnitude of 0 is -inf in decibels.
            let value = value.ok().filter(|&value| value < f64::INFINITY);
            self.values
                .push(value.ok_or_else(|| {
                    error!(InvalidData, "{} is not a number", text::quoted(word))
                })?);
        }
        self.lines.push((number, self.values.len() - start));
        Ok(())
    }

    /// A point starts with an odd count of values, and goes on with even ones.
    fn ports_by_length(&self) -> usize {
        let pairs = self.lines[0].1 / 2
            + self.lines[1..]
                .iter()
                .take_while(|(_, count)| count % 2 == 0)
                .map(|(_, count)| count / 2)
                .sum::<usize>();
        if pairs.isqrt().pow(2) == pairs { pairs.isqrt() } else { 2 }
    }

    fn finish(mut self) -> Result<Network> {
        let (Some(options), false) = (self.options.take(), self.lines.is_empty()) else {
            return Err(error!(
                InvalidData,
                "there is no network data, after an option line such as `# GHz S MA R 50`"
            ));
        };
        let ports = self.ports.unwrap_or_else(|| self.ports_by_length());
        ensure!(
            ports <= limits::PORTS,
            TooLarge,
            "{ports} ports are more than the limit of {}",
            limits::PORTS
        );
        ensure!(
            ports >= 2,
            Unsupported,
            "a one-port file has no transmission, and SE needs S21: export two ports"
        );
        let order = self.two_port_order.or((!self.is_version_2).then_some(Layout::Columns));
        let layout = self.layout.or(if ports == 2 { order } else { Some(Layout::Rows) });
        let layout = layout.ok_or_else(|| {
            error!(InvalidData, "a version 2 two-port file must give its [Two-Port Data Order]")
        })?;

        let (len, mut read) = (point_len(ports, layout), 0);
        let mut first_line = self.lines[0].0;
        for (index, &(number, count)) in self.lines.iter().enumerate() {
            if read % len == 0 {
                first_line = number;
                // Version 1's noise block has five values to a line, and starts the frequencies again.
                if ports == 2
                    && read > 0
                    && self.values[read] <= self.values[read - len]
                    && self.lines[index..].iter().all(|line| line.1 == 5)
                {
                    break;
                }
            }
            let fits = read % len + count <= len
                && (self.is_version_2 || (count % 2 == 1) == (read % len == 0));
            ensure!(
                fits,
                InvalidData,
                "line {first_line}: this point is cut off or has values to spare; with {ports} ports it needs {len}"
            );
            read += count;
        }
        ensure!(
            read % len == 0,
            InvalidData,
            "line {first_line}: the last point is cut off, with {} of its {len} values",
            read % len
        );
        let points = read / len;
        ensure!(
            self.points.is_none_or(|stated| stated == points),
            InvalidData,
            "[Number of Frequencies] is {}, and there are {points}",
            self.points.unwrap_or(0)
        );
        self.values.truncate(read);
        let stated = if self.references_ohm.is_empty() {
            options.references_ohm
        } else {
            self.references_ohm
        };
        let references_ohm = match stated[..] {
            [] => vec![DEFAULT_OHM; ports],
            [all] => vec![all; ports],
            _ => stated,
        };
        ensure!(
            references_ohm.len() == ports,
            InvalidData,
            "there are {} reference impedances for {ports} ports",
            references_ohm.len()
        );
        let Options { to_hz, format, .. } = options;
        Ok(Network {
            ports,
            layout,
            format,
            to_hz,
            values: self.values,
            references_ohm,
            comments: self.comments,
        })
    }
}

/// What follows `#`.
struct Options {
    to_hz: Conversion,
    format: Format,
    references_ohm: Vec<f64>,
}

/// The real part of `50`, `50,0` or `(10+10j)`.
fn impedance(word: &str) -> Option<f64> {
    let value: num_complex::Complex64 =
        word.trim_matches(['(', ')']).replace(',', ".").parse().ok()?;
    Some(value.re).filter(|ohm| ohm.is_finite() && word.contains(|c: char| c.is_ascii_digit()))
}

fn parse_options(line: &str) -> Result<Options> {
    let mut to_hz = Unit::conversion("GHz", "Hz").expect("both are units of frequency");
    let mut format = Format::MagnitudeAngle;
    let mut references_ohm = Vec::new();
    let mut after_r = false;
    for word in line.split_whitespace() {
        let lower = word.to_lowercase();
        if let Some(ohm) = lower.strip_prefix('r').or(after_r.then_some(&lower)).and_then(impedance)
        {
            references_ohm.push(ohm);
            continue;
        }
        match &*lower {
            "s" => {}
            "y" | "z" | "h" | "g" => {
                return Err(error!(
                    Unsupported,
                    "the file holds {}-parameters, and SE needs S-parameters",
                    word.to_uppercase()
                ));
            }
            "ma" => format = Format::MagnitudeAngle,
            "db" => format = Format::Decibels,
            "ri" => format = Format::RealImaginary,
            "r" => after_r = true,
            other => {
                let unknown = || {
                    error!(
                        InvalidData,
                        "{} is not a unit, a parameter or a format of the option line",
                        text::quoted(word)
                    )
                };
                to_hz = Unit::conversion(other, "Hz").ok_or_else(unknown)?;
            }
        }
    }
    Ok(Options { to_hz, format, references_ohm })
}
