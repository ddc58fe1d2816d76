//! `attach`, `verify`, and the team's set-up, through the binary.

mod action;
mod approvers;
mod authority;
mod delivery;
mod drift;
mod local;
mod reports;
mod running;
mod team;
