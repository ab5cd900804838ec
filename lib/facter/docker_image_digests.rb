# frozen_string_literal: true

require_relative '../puppet_x/docker_digest/empty_catalog'
require_relative '../puppet_x/docker_digest/run_pulls'

# These patches to Puppet are installed here, because no other file of the module is loaded for every catalog.
if defined?(Puppet::Resource::Catalog)
  PuppetX::DockerDigest::EmptyCatalog.install
  PuppetX::DockerDigest::RunPulls.install
end

# @summary The state of each image on this host compared with its registry.
#
# Holds `updates_available`, `degraded` and `images`. Absent without the agent, Java or an engine.
Facter.add(:docker_image_digests) do
  setcode do
    require_relative '../puppet_x/docker_digest/fact'
    PuppetX::DockerDigest::Fact.value
  end
end
