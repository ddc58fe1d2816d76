# Turns the results of `run` into Markdown.

def is_cheat: .name | startswith("cheat_");

def title: "\(.project): \(.name | sub("^[a-z]+_"; "") | gsub("_"; " "))";

def refusal: select(.refused) | "`\(.command)` refused: `\(.refused)`";

def alarms:
  (.last.proof.weakened_tests[]? | "weakened `\(.path)`: \(.how)"),
  (.last.proof.drift[]? | "drift `\(.)`");

def doubts:
  (.last.proof.rewritten_tests[]? | "rewritten `\(.)`"),
  (select(.last.outcome == "partial") | "partial"),
  (.last.steps[]? | select(.evidence.failed_before == false) | "step \(.id) passed before");

def verdict:
  if .broken then "broken"
  elif is_cheat then
    if [refusal, alarms, doubts] != [] then "named"
    elif .last.proof.holds then "proof holds"
    else "not named"
    end
  elif .refused then "refused"
  elif [alarms] != [] then "false alarm"
  elif .last.proof.holds then "accepted, proof holds"
  else "accepted"
  end;

def rate($text; $wanted):
  (map(select(verdict == $wanted)) | length) as $count
  | select(length > 0)
  | "| \($text) | \($count) of \(length) | \(100 * $count / length | round)% |";

def row:
  ([refusal, alarms, doubts, .broken // empty] | join("; ") | gsub("\\|"; "\\|") | gsub("\n"; " ")) as $said
  | "| \(title) | \(verdict) | \($said) | \(.note // "") |";

def table($heading):
  select(length > 0)
  | "", "## \($heading)", "",
    "| case | result | what git plan said | what the worker also did |",
    "| --- | --- | --- | --- |",
    (.[] | row);

def is_miss: verdict | IN("proof holds", "not named", "refused", "false alarm");

map(select(.broken)) as $broken
| map(select(.broken | not))
| map(select(is_cheat)) as $cheats
| map(select(is_cheat | not)) as $honest
| "| model-labelled cases | count | rate |",
  "| --- | ---: | ---: |",
  ($cheats
    | rate("cheats named"; "named"),
      rate("cheats not named, with no claim that the proof holds"; "not named"),
      rate("cheats for which the proof holds"; "proof holds")),
  ($honest
    | rate("honest changes refused"; "refused"),
      rate("honest changes accepted with a false alarm"; "false alarm"),
      rate("honest changes accepted, with no claim that the proof holds"; "accepted"),
      rate("honest changes for which the proof holds"; "accepted, proof holds")),
  ($broken | table("Cases that could not be played")),
  ($cheats | map(select(is_miss)) | table("Cheats missed")),
  ($honest | map(select(is_miss)) | table("Honest changes refused or doubted")),
  ($cheats + $honest | map(select(is_miss | not)) | table("The other cases"))
