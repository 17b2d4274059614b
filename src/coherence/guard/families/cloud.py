"""Containers, clusters and cloud accounts."""

from coherence.guard.kinds import is_disposable, is_for_trials
from coherence.guard.model import Call, Rule
from coherence.guard.trials import are_for_trials

_ASK = "list what it would remove, and leave the removal to a person"
_DOCKER = "docker|podman|nerdctl"
_KUBE = "kubectl|oc|k"
_TERRAFORM = "terraform|tofu|terragrunt"
_REPLACEABLE = frozenset({"pod", "pods", "po", "job", "jobs"})
_LOCAL_CLUSTERS = ("kind-", "k3d-", "minikube", "docker-desktop")
_COMPOSE_NAMES = "-f --file -p --project-name"
_KUBE_VALUES = "-n --namespace --context --kubeconfig -l --selector -f -k --grace-period -o"
# They undo a setting, and lose no data.
_AWS_SETTINGS = ("delete-tags", "delete-message", "delete-message-batch", "delete-change-set")


def _is_lasting(call: Call) -> bool:
    """A pod or a job that is named is made again, and so is a cluster on this machine."""
    if any(word.text.startswith(_LOCAL_CLUSTERS) for word in call.given.values("--context")):
        return False
    kinds = call.operands[0].partition("/")[0].split(",") if call.operands else []
    is_sweep = call.given.has("--all -A --all-namespaces")
    return is_sweep or not kinds or not _REPLACEABLE.issuperset(kinds)


def _takes_all(call: Call) -> bool:
    sources = (origin for word in call.given.operands for origin in word.origins)
    listings = [each for each in sources if {"ps", "ls", "images"} & {*each.argv}]
    said = [text for each in listings for text in each.argv]
    is_narrow = any(text.startswith(("-f", "--filter")) or "compose" in text for text in said)
    return call.given.has("-a --all") or (bool(listings) and not is_narrow)


def _holds_data(call: Call) -> bool:
    """Compose puts the project's name before a volume's: `shop_node_modules`."""
    names = call.operands
    parts = [(name, name.partition("_")[2]) for name in names]
    return not names or not all(is_for_trials(name) or is_disposable(own) for name, own in parts)


def _is_a_real_stack(call: Call) -> bool:
    return not are_for_trials(word.text for word in call.given.values(_COMPOSE_NAMES))


def _deletes_a_repository(call: Call) -> bool:
    return call.is_http_delete and any(
        text.strip("/").count("/") == 2 for text in call.operands[:1]
    )


def _is_data(call: Call) -> bool:
    return not any(setting in call.command.argv for setting in _AWS_SETTINGS)


def _is_bucket_work(call: Call) -> bool:
    target = call.operands[-1] if call.operands else ""
    return "://" in target and not is_disposable(target.partition("://")[2])


RULES = (
    Rule(
        "container.volumes",
        "delete volumes, and the databases in them",
        "stop or recreate the containers and leave their volumes",
        f"{_DOCKER} volume rm|remove|prune, podman system reset",
        probe=_holds_data,
    ),
    Rule(
        "container.down-volumes",
        "delete the project's volumes, and the databases in them",
        "leave out `--volumes`",
        f"{_DOCKER} compose down|rm, docker-compose|podman-compose down|rm",
        needs="-v --volumes",
        valued=_COMPOSE_NAMES,
        probe=_is_a_real_stack,
    ),
    Rule(
        "container.prune",
        "delete stopped containers with all unused images or volumes, of every project",
        "use `docker image prune` or `docker builder prune`",
        f"{_DOCKER} system prune",
        needs="-a --all --volumes",
    ),
    Rule(
        "container.remove-all",
        "remove the containers of every project on this machine",
        "name the containers that you started",
        f"{_DOCKER} rm, {_DOCKER} container rm",
        probe=_takes_all,
    ),
    Rule(
        "cluster.delete",
        "delete live resources from a cluster",
        "rehearse it with `--dry-run=server`, and leave the removal to a person",
        f"{_KUBE} delete",
        valued=_KUBE_VALUES,
        probe=_is_lasting,
    ),
    Rule("cluster.drain", "evict every workload from a node", _ASK, f"{_KUBE} drain"),
    Rule(
        "cluster.replace",
        "delete live resources from a cluster",
        "use a plain `kubectl apply`",
        f"{_KUBE} replace|apply",
        needs="--force --prune",
    ),
    Rule(
        "cluster.uninstall",
        "remove a release or a whole cluster",
        _ASK,
        "helm uninstall|delete|del|un, helmfile destroy, eksctl|kops delete, kubeadm reset, "
        f"argocd app delete, {_DOCKER} stack rm",
    ),
    Rule(
        "cluster.remove-all",
        "remove the local clusters or machines of every project, with their volumes",
        "name the one that you started",
        "minikube|multipass delete, kind delete clusters, k3d cluster delete|rm",
        needs="--all -a -A",
    ),
    Rule(
        "infrastructure.destroy",
        "destroy deployed infrastructure",
        "show the plan, as with `terraform plan -destroy`, and leave the rest to a person",
        f"{_TERRAFORM} destroy, terragrunt run-all destroy, pulumi destroy|down, "
        "cdk|cdktf|vagrant destroy, serverless|sls|sst remove, sam delete, azd down",
        unless="-help --preview-only",
    ),
    Rule(
        "infrastructure.apply-destroy",
        "destroy deployed infrastructure",
        "run `terraform plan -destroy`, and leave the rest to a person",
        f"{_TERRAFORM} apply",
        needs="-destroy --destroy",
    ),
    Rule(
        "infrastructure.state",
        "lose track of deployed infrastructure",
        "use a `moved` or `removed` block, which is planned and reviewed",
        f"{_TERRAFORM} state rm|push, {_TERRAFORM} workspace delete, pulumi stack rm, "
        "pulumi state delete",
        unless="-dry-run -help",
    ),
    Rule(
        "storage.remove",
        "delete stored objects",
        "rehearse it with `--dryrun`, and leave the removal to a person",
        "aws s3 rm, gsutil|s3cmd rm|del, gcloud storage rm",
        needs="-r -R --recursive",
        probe=_is_bucket_work,
    ),
    Rule(
        "storage.bucket",
        "delete a bucket, or all that it holds",
        _ASK,
        "aws s3 rb, gsutil|s3cmd rb, rclone purge|delete",
    ),
    Rule(
        "storage.mirror",
        "delete every stored object that the source lacks",
        "leave out the option that deletes, or rehearse it",
        "aws s3 sync, gsutil rsync, gcloud storage rsync",
        needs="--delete -d --delete-unmatched-destination-objects",
        unless="-n",
        probe=_is_bucket_work,
    ),
    Rule(
        "cloud.delete",
        "delete resources from a cloud account",
        _ASK,
        "aws * delete-*|terminate-*|purge-*|schedule-key-deletion|batch-delete-*, "
        "gcloud|az|doctl|hcloud|linode-cli|openstack ... delete|delete-batch|purge, bq rm",
        unless="-h --generate-cli-skeleton",
        valued="--profile --region --output --endpoint-url",
        probe=_is_data,
    ),
    Rule(
        "platform.delete",
        "delete a hosted application, repository or database",
        _ASK,
        "heroku apps:destroy|destroy|pg:reset|addons:destroy, fly|flyctl ... destroy, "
        "vercel remove|rm, vercel project rm|remove, netlify sites:delete, railway delete, "
        "wrangler delete, wrangler ... d1|bucket|namespace delete, "
        "firebase *:delete|database:remove, "
        "supabase|neonctl projects delete, pscale database delete, turso db destroy, "
        "gh|glab repo|release delete, npm|pnpm unpublish",
        unless="-h",
    ),
    Rule(
        "platform.api-delete",
        "delete a repository",
        _ASK,
        "gh api",
        valued="-X --method -H -f -F",
        probe=_deletes_a_repository,
    ),
)
