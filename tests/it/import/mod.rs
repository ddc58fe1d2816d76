//! Getting a plan written: `import`, `new`, `edit` and `lint`.

mod conflicts;
mod editing;
mod encodings;
mod importing;
mod linting;
mod updating;
