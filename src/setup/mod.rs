//! Installing into agent hosts, and checking the installation.
