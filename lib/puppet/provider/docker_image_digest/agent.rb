# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/agent'
require_relative '../../../puppet_x/docker_digest/agent_provider'
require_relative '../../../puppet_x/docker_digest/catalog_run'
require_relative '../../../puppet_x/docker_digest/reference'
require_relative '../../../puppet_x/docker_digest/request'
require_relative '../../../puppet_x/docker_digest/run_definitions'

# There is no `confine` on the `docker-digest` command: under noop on a new host it is never installed, and Puppet would
# fail the resource.
Puppet::Type.type(:docker_image_digest).provide(:agent) do
  desc 'Leaves every decision to `docker-digest`, which is started once for the whole run.'

  include PuppetX::DockerDigest::AgentProvider

  def self.agent
    PuppetX::DockerDigest::Agent.shared
  end

  def self.instances
    agent.request('instances').fetch('instances').map do |tag|
      new(name: tag['image'], ensure: tag['digest'] || 'present', platform: tag['platform'])
    end
  rescue PuppetX::DockerDigest::Error => e
    raise Puppet::Error, e.message
  end

  # An error here occurs again, and is reported, when Puppet evaluates the affected resource.
  def self.prefetch(resources)
    resources.values.find { |resource| !resource.noop? }&.then { |resource| resource.provider.definitions.remove }
    reply = agent.request('prefetch', PuppetX::DockerDigest::Request.prefetch(resources.values))
    reply.fetch('warnings', []).each { |warning| Puppet.warning("docker_image_digest: #{warning}") }
  rescue PuppetX::DockerDigest::Error => e
    Puppet.debug("docker_image_digest: nothing was prefetched: #{e.message}")
  end

  def self.post_resource_eval
    PuppetX::DockerDigest::LateFailures.report
    agent.close
  end

  # `resources { 'docker_image_digest': purge => true }` compares only the catalog's titles, so it would also remove a
  # tag that `local_tags`, a `docker::run` or a `docker::image` still needs.
  def plan
    return super unless resource.purging? && resource.related.wanted?

    @result = PuppetX::DockerDigest::ResourceResult.new('verdict' => 'in_sync')
    'present'
  end

  def apply
    definitions.provide { request('apply', 'resource' => PuppetX::DockerDigest::Request.for(resource)) }
  end

  def definitions
    PuppetX::DockerDigest::RunDefinitions.new(resource, catalog_run)
  end

  def local_state
    return @property_hash.slice(:ensure, :platform).compact unless @property_hash.empty?
    return pinned_state unless PuppetX::DockerDigest::Reference.tag?(resource[:image])

    self.class.instances.find { |tag| tag.name == resource[:image] }&.local_state || { ensure: 'absent' }
  end

  private

  def catalog_run
    PuppetX::DockerDigest::CatalogRun.of(resource.catalog)
  end

  # `puppet resource` reads the host's state without a catalog.
  def record(result)
    catalog_run.record(result) if resource.catalog
  end

  # For a reference with a digest, which `instances` does not list. An invalid name comes here too, so that the agent
  # reports what is wrong with it.
  def pinned_state
    result = request_plan('image' => resource[:image], 'ensure' => 'present', 'noop' => true)
    { ensure: result.in_sync? ? result.local_digest || 'present' : 'absent' }
  end

  def request_plan(fields = PuppetX::DockerDigest::Request.for(resource))
    request('plan', 'resource' => fields)
  end
end
