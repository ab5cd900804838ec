# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/resolver'

# @summary Returns this node's attributes for an image in a staged rollout.
#
# A canary follows the tag, and any other node gets the digest that the canaries have promoted. If PuppetDB or the
# compiler's agent is unavailable, this warns, and the attributes keep everything as it is. The class calls it for
# `docker_image_digest::rollout`.
Puppet::Functions.create_function(:'docker_image_digest::stage') do
  # @param image An image reference.
  # @param rollout The options of its rollout.
  # @return Attributes of `docker_image_digest`.
  # @example For a resource of your own
  #   docker_image_digest { 'nginx:1.27':
  #     containers => ['web'],
  #     *          => docker_image_digest::stage('nginx:1.27', { 'canaries' => 'facts.role = "canary"' }),
  #   }
  dispatch :one do
    param 'String', :image
    param 'Docker_image_digest::Rollout', :rollout
    return_type 'Hash[String, Data]'
  end

  # @param rollouts Image references, each with the options of its rollout. All are sent in one request.
  # @return Each reference, with its attributes.
  dispatch :many do
    param 'Hash[String, Docker_image_digest::Rollout]', :rollouts
    return_type 'Hash[String, Hash[String, Data]]'
  end

  def one(image, rollout)
    many(image => rollout).fetch(image)
  end

  def many(rollouts)
    return {} if rollouts.empty?

    reply = request_stages(rollouts.map { |image, rollout| options(rollout).merge('image' => image) })
    reply.fetch('warnings').each { |message| Puppet.warning("Staged rollout: #{message}") }
    rollouts.keys.zip(reply.fetch('images')).to_h
  end

  # As in the type `docker_image_digest`, a duration that is a bare number means seconds.
  def options(rollout)
    rollout.to_h { |name, value| [name, value.is_a?(Integer) && name != 'quorum' ? "#{value}s" : value] }
  end

  def request_stages(images)
    fact = closure_scope['facts']['docker_image_digests']
    PuppetX::DockerDigest::Resolver.request('stage', 'certname' => certname, 'fact' => fact, 'images' => images)
  rescue PuppetX::DockerDigest::RequestFailed => e
    raise Puppet::Error, e.message
  rescue PuppetX::DockerDigest::Error => e
    unchanged = { 'ensure' => 'present', 'staged' => true, 'noop' => true }
    { 'warnings' => ["no image is updated: #{e.message}"], 'images' => images.map { unchanged } }
  end

  def certname
    closure_scope['trusted']['certname'] || closure_scope.compiler.node.name
  end
end
