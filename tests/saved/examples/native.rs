//! Prints the native answers, for `compare.mjs`.

fn main() {
    println!("{} {}", embeds_saved_models::lower_bound_db(0), embeds_saved_models::lower_bound_db(1));
}
