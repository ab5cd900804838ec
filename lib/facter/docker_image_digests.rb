# frozen_string_literal: true

# @summary The state of each image on this host against its registry.
#
# Holds `updates_available`, `degraded` and `images`. Absent without the agent, Java or an engine.
Facter.add(:docker_image_digests) do
  setcode do
    require_relative '../puppet_x/docker_digest/fact'
    PuppetX::DockerDigest::Fact.value
  end
end
