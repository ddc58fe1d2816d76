//! Reading plans that other tools wrote. Pure.
