//! Toolchains and other programs that developers install.

use crate::model::guard::shell::usage::{Usage, any, group, reader};

const TOOLCHAINS: &str = "cargo rustc rustup rustfmt node npm pnpm yarn deno bun tsc python \
    python3 pip pip3 uv poetry pytest ruff mypy ruby gem bundle perl php composer java javac mvn \
    dotnet swift gcc g++ cc clang make cmake ninja docker kubectl terraform gh psql sqlite3 curl \
    wget bash zsh sed awk tar sort xargs";

const GH_READING: &[Usage] = &[any("view list diff status checks").except("-w --web")];

#[rustfmt::skip]
pub const USAGES: &[Usage] = &[
    any(TOOLCHAINS).only("--version --help").needs("--version --help").at_most(0),
    any("node npm pnpm yarn ruby perl php tsc gcc clang make").only("-v").needs("-v").at_most(0),
    any("python python3 pip pip3 cargo rustc").only("-V -v").needs("-V").at_most(0),
    any("java javac").only("-version").needs("-version").at_most(0),
    any("rustc")
        .only("")
        .valued("--print=sysroot --print=cfg --print=target-list")
        .needs("--print")
        .at_most(0),
    any("rustc").only("").valued("--explain").needs("--explain").at_most(0),
    group("cargo", &[
        any("version locate-project read-manifest verify-project pkgid"),
        // Without one of these, they bring `Cargo.lock` up to date.
        any("metadata tree").except("--config -Z").needs("--no-deps --locked --frozen"),
    ]),
    group("rustup", &[any("show which"), group("toolchain target component", &[any("list")])]),
    group("npm pnpm", &[
        any("ls list explain why view info outdated root prefix").except("--logs-dir --cache"),
        group("config pkg", &[any("get list").except("--logs-dir --cache")]),
        any("run").only("").at_most(0),
    ]),
    group("pip pip3", PIP),
    group("python python3", PIP).valued("-m=pip").needs("-m"),
    reader("python python3").only("").valued("-m=json.tool").needs("-m").at_most(1),
    reader("node").only("-c --check").needs("-c --check").at_most(1),
    group("go", &[any("version"), any("env").only("-json"), any("doc").only("")]),
    group("docker", &[
        any("ps images inspect logs version info"),
        group("compose", &[any("ps logs")]),
    ]),
    group("gh", &[
        group("pr issue run repo release workflow label", GH_READING),
        group("auth", &[any("status")]),
        any("search").except("-w --web"),
        any("api").only("--paginate -i").valued("-q --jq -X=GET --method=GET"),
    ]),
    any("curl")
        .only("-s -S -L -f -I -i -v --silent --show-error --location --fail --head --compressed")
        .valued("-H -A -m --header --max-time -o=/dev/null -X=GET -w=%{http_code}"),
    reader("shellcheck"),
    reader("yq").only("-r -e -P -o -j -y"),
    reader("bat batcat")
        .only("-p -n -A --plain --style")
        .valued("-l -r --line-range --paging=never"),
    any("tokei eza exa lsof"),
    any("cloc").only("--vcs --by-file --quiet --exclude-dir"),
];

const PIP: &[Usage] =
    &[any("list show freeze check").except("--log --log-file --local-log --python --cache-dir")];
