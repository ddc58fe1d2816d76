//! Reviewing plans in pull requests.
