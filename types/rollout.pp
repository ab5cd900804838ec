# @summary The options of a staged rollout. A duration that is a bare number means seconds.
#
# `canaries` is a PQL query, or a condition on PuppetDB's inventory. `quorum` (1) of them must have run a digest healthy
# for `soak` (`1h`). A canary that has sent no facts for `stale_after` (`2h`) does not count.
type Docker_image_digest::Rollout = Struct[{
    canaries              => String[1],
    Optional[quorum]      => Integer[1, 999],
    Optional[soak]        => Variant[String[1], Integer[0]],
    Optional[stale_after] => Variant[String[1], Integer[1]],
}]
