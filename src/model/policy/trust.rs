//! Whose signature counts.

use super::file::Policy;
use super::key::Key;
use crate::model::session::Quorum;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The trusted branch has a policy, and only that counts.
    Team(Policy),
    /// There is no policy: the user's approver key is the one approver.
    Solo(Key),
    /// There is no policy and no usable approver key, for this reason.
    NoKey(String),
    /// There may be a policy, but it cannot be read, for this reason. Nobody counts.
    Broken(String),
}

impl Trust {
    pub fn policy(&self) -> Option<&Policy> {
        match self {
            Self::Team(policy) => Some(policy),
            Self::Solo(_) | Self::NoKey(_) | Self::Broken(_) => None,
        }
    }

    pub fn quorum(&self) -> Quorum {
        match self {
            Self::Team(policy) => Quorum {
                needed: policy.quorum,
                obstacle: None,
            },
            Self::Solo(_) => Quorum {
                needed: 1,
                obstacle: None,
            },
            Self::NoKey(reason) | Self::Broken(reason) => Quorum {
                needed: 1,
                obstacle: Some(reason.clone()),
            },
        }
    }

    /// The keys that could make an approval by `author` count, each with the person that it would
    /// count for, or why there are none. `login` is whom the approval says a delegate signed it for.
    pub fn candidates<'a>(
        &'a self,
        author: &'a str,
        login: Option<&str>,
    ) -> Result<Vec<(&'a Key, &'a str)>, String> {
        match (self, login) {
            (Self::NoKey(reason) | Self::Broken(reason), _) => Err(reason.clone()),
            (Self::Solo(key), None) => Ok(vec![(key, author)]),
            (Self::Solo(_), Some(_)) => Err("only a team policy can name a delegate".to_owned()),
            (Self::Team(policy), _) => team_candidates(policy, login),
        }
    }
}

fn team_candidates<'a>(
    policy: &'a Policy,
    login: Option<&str>,
) -> Result<Vec<(&'a Key, &'a str)>, String> {
    let mut candidates = Vec::new();
    if let Some(login) = login {
        let Some(approver) = policy.approver_with_login(login) else {
            return Err(format!(
                "the policy lists no approver with the login {login}"
            ));
        };
        candidates.extend(
            policy
                .delegates
                .iter()
                .map(|key| (key, approver.name.as_str())),
        );
    } else {
        for approver in &policy.approvers {
            candidates.extend(
                approver
                    .keys
                    .iter()
                    .map(|key| (key, approver.name.as_str())),
            );
        }
    }

    candidates.retain(|(key, _)| !policy.revoked.contains(key));
    Ok(candidates)
}
