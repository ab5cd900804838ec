# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/agent'
require_relative '../../../puppet_x/docker_digest/agent_provider'
require_relative '../../../puppet_x/docker_digest/request'

Puppet::Type.type(:docker_image_copy).provide(:agent) do
  desc 'Leaves every decision to `docker-digest`, over the connection that `docker_image_digest` also uses.'

  include PuppetX::DockerDigest::AgentProvider

  # A registry does not record which of its tags are copies.
  def self.instances
    []
  end

  def self.post_resource_eval
    PuppetX::DockerDigest::Agent.shared.close
  end

  def apply
    request('apply_copy', 'copy' => PuppetX::DockerDigest::Request.copy(resource))
  end

  def target_digest
    @result&.local_digest
  end

  def target_current?
    !target_digest.nil? && target_digest == @result.remote_digest
  end

  private

  def request_plan
    request('plan_copy', 'copy' => PuppetX::DockerDigest::Request.copy(resource))
  end
end
