# shellcheck shell=sh disable=SC2016
# The tour's repository. Its policy names the throwaway key, so the approval counts for whoever looks later.
ssh-keygen -q -t ed25519 -N '' -C tour -f key
echo "you@example.com $(cat key.pub)" >allowed-signers
git plan init --key key
git init -q -b main greeter
cd greeter || exit
git config gpg.ssh.allowedSignersFile "$HOME/allowed-signers"
mkdir .plans
printf 'approvers:\n  - name: you\n    keys: ["%s"]\n' "$(cat ../key.pub)" >.plans/policy.yml
echo 'echo "Hello, world"' >greet.sh
echo '# Greeter' >README.md
git add .
git commit -q -m 'Greet the world'
git plan start greet
