//! GitLab, where a person opens the merge request by hand.

use super::address::{Address, encoded};
use super::interface::{Forge, ForgeClient, NoClient};

pub(super) struct GitLab;

impl Forge for GitLab {
    fn serves(&self, address: &Address) -> bool {
        address.host.contains("gitlab")
    }

    fn request_refs(&self) -> &'static str {
        "refs/merge-requests/*/head"
    }

    fn new_request_url(&self, address: &Address, branch: &str, base: &str) -> String {
        let Address { host, path, .. } = address;
        let branch = encoded(branch);
        let base = encoded(base);

        format!(
            "https://{host}/{path}/-/merge_requests/new\
             ?merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={base}"
        )
    }

    fn connect(&self, _: &Address) -> Result<Box<dyn ForgeClient>, NoClient> {
        Err(NoClient::unsupported("the remote is on GitLab"))
    }
}
