# frozen_string_literal: true

require_relative '../puppet_x/docker_digest/empty_catalog'
require_relative '../puppet_x/docker_digest/run_pulls'

# This file is the only code of the module that Puppet loads whatever the catalog holds.
if defined?(Puppet::Resource::Catalog)
  PuppetX::DockerDigest::EmptyCatalog.watch
  PuppetX::DockerDigest::RunPulls.watch
end

# @summary The state of each image on this host against its registry.
#
# Holds `updates_available`, `degraded` and `images`. Absent without the agent, Java or an engine.
Facter.add(:docker_image_digests) do
  setcode do
    require_relative '../puppet_x/docker_digest/fact'
    PuppetX::DockerDigest::Fact.value
  end
end
