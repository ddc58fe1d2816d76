#!/bin/bash
# Builds, in the current directory, the small project that the commands in the tables run against.
set -eu
git init -q -b main repo
git init -q --bare origin.git
cd repo
mkdir -p src/auth tests docs scripts web .github/workflows
cat >Cargo.toml <<'END'
[package]
name = "demo"
version = "0.1.0"
edition = "2021"

[dependencies]
END
cat >src/main.rs <<'END'
mod auth;
mod limit;

// TODO: read the port from the environment
fn main() {
    println!("{}", limit::LIMIT);
}
END
printf 'pub const LIMIT: u32 = 100;\n\npub struct Bucket;\n\nimpl Bucket {\n    pub fn take(&self) {}\n}\n' >src/limit.rs
printf 'pub fn login(user: &str) -> bool {\n    !user.is_empty() // FIXME\n}\n' >src/auth/mod.rs
printf '#[test]\nfn takes() {}\n' >tests/limit.rs
printf 'import os\n\n\nclass Tool:\n    def run(self):\n        return os.name\n' >scripts/tool.py
printf '#!/bin/sh\ndate >built.txt\n' >scripts/build.sh
chmod +x scripts/build.sh
printf 'export function greet(name) {\n  return name;\n}\n' >web/app.mjs
printf '{"name":"demo","version":"1.0.0","scripts":{"build":"sh scripts/build.sh"},"dependencies":{}}\n' >package.json
printf '# Demo\n\n## Install\n\nRun it.\n\n## Usage\n\nThe limit is 100.\n' >README.md
printf '# Guide\n\nSee the limit.\n' >docs/guide.md
printf 'name,count\nb,2\na,10\nb,2\n' >data.csv
printf 'INFO start\nERROR disk full\nINFO stop\n' >app.log
printf 'on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n' >.github/workflows/ci.yml
printf 'all:\n\tsh scripts/build.sh\n' >Makefile
printf 'target\n*.tmp\n' >.gitignore
tar czf docs.tar.gz docs
gzip -c app.log >old.log.gz
git add -A
git commit -qm 'Start the project'
git tag -a -m 'First release' v0.1.0
echo '// Refills every second.' >>src/limit.rs
git commit -qam 'Describe the refill'
git switch -qc feature
echo 'More.' >>docs/guide.md
git commit -qam 'Extend the guide'
git format-patch -1 --stdout >../guide.patch
git switch -q main
git remote add origin ../origin.git
git push -qu origin main feature
echo 'Stashed.' >>README.md
git stash -q
echo '// Not committed.' >>src/main.rs
echo 'Untracked.' >notes.txt
cp ../guide.patch .
rm -rf .git/hooks ../origin.git/hooks
