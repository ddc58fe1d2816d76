# Who may approve plans. Only the copy on the trusted branch counts, and a change
# to it needs an approved plan that names this file.
# `git plan approver add NAME --key PATH` adds a person.
approvers: []

# How many different people must approve a plan.
quorum: 1

# If true, agents may write, and changes may merge, only under an approved plan.
require_plan: false

# Paths that never count as drift, such as "Cargo.lock" or "docs/**".
unplanned: []
