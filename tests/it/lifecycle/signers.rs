//! The ways in which people really keep their keys.
