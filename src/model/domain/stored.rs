//! A [`Domain`] as serde holds it. It comes back through its checks.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::learn::without_margin;
use super::{Category, Cloud, Domain, Gap, Pair, Practice, Subrange, Total};

#[derive(Serialize, Deserialize)]
struct Stored {
    ranges: Vec<[f64; 2]>,
    /// A version 1 model file does not have this.
    measured: Option<Vec<Option<[f64; 2]>>>,
    output_range: [f64; 2],
    refusal: Option<String>,
    categories: Vec<Category>,
    gaps: Vec<Gap>,
    pairs: Vec<Pair>,
    cloud: Option<Cloud>,
    /// Model files have this and the rest from version 3.
    #[serde(default)]
    subranges: Vec<Subrange>,
    #[serde(default)]
    totals: Vec<Total>,
    #[serde(default)]
    practice: Practice,
}

impl Serialize for Domain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            ranges,
            measured,
            output,
            refusal,
            categories,
            gaps,
            pairs,
            subranges,
            cloud,
            totals,
            practice,
        } = self.clone();
        Stored {
            ranges,
            measured: Some(measured),
            output_range: output,
            refusal,
            categories,
            gaps,
            pairs,
            subranges,
            cloud,
            totals,
            practice,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Domain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored {
            ranges,
            measured,
            output_range,
            refusal,
            categories,
            gaps,
            pairs,
            subranges,
            cloud,
            totals,
            practice,
        } = Stored::deserialize(deserializer)?;
        let measured = measured.unwrap_or_else(|| measured_in_version_1(&ranges, cloud.as_ref()));
        let domain = Self {
            ranges,
            measured,
            output: output_range,
            refusal,
            categories,
            gaps,
            pairs,
            subranges,
            cloud,
            totals,
            practice,
        };
        domain.check().map_err(Error::custom)?;
        Ok(domain)
    }
}

/// A learnt domain has a cloud, and its ranges have margins. An input that varies and is not in the
/// cloud may have been given any reach, so its measured range is not known.
fn measured_in_version_1(ranges: &[[f64; 2]], cloud: Option<&Cloud>) -> Vec<Option<[f64; 2]>> {
    let measured = |(input, &range): (usize, &[f64; 2])| match cloud {
        None => Some(range),
        Some(cloud) => {
            let [least, greatest] = without_margin(range);
            (cloud.has(input) || least == greatest)
                .then_some([least.max(range[0]), greatest.min(range[1])])
        }
    };
    ranges.iter().enumerate().map(measured).collect()
}
