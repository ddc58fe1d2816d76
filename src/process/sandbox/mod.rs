//! Running a command that cannot write to the repository.
