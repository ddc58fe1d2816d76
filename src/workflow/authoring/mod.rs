//! Getting a plan written: importing one, or editing one.
