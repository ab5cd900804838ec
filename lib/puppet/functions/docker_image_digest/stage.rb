# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/resolver'

# @summary Gives this node's part in a staged rollout, as attributes for the image's resource.
#
# A canary follows the tag, and any other node gets the digest that the canaries have promoted. Where PuppetDB or the
# compiler's agent cannot be asked, this warns, and the attributes keep everything as it is. The class calls it for
# `docker_image_digest::rollout`.
Puppet::Functions.create_function(:'docker_image_digest::stage') do
  # @param image An image reference.
  # @param rollout The terms of its rollout.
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

  # @param rollouts Image references, each with the terms of its rollout. They cost one request.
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

    reply = ask(rollouts.map { |image, rollout| terms(rollout).merge('image' => image) })
    reply.fetch('warnings').each { |message| Puppet.warning("Staged rollout: #{message}") }
    rollouts.keys.zip(reply.fetch('images')).to_h
  end

  # As in the type, a duration that is a bare number means seconds.
  def terms(rollout)
    rollout.to_h { |name, value| [name, value.is_a?(Integer) && name != 'quorum' ? "#{value}s" : value] }
  end

  def ask(images)
    fact = closure_scope['facts']['docker_image_digests']
    PuppetX::DockerDigest::Resolver.request('stage', 'certname' => certname, 'fact' => fact, 'images' => images)
  rescue PuppetX::DockerDigest::Refused => e
    raise Puppet::Error, e.message
  rescue PuppetX::DockerDigest::Error => e
    still = { 'ensure' => 'present', 'staged' => true, 'noop' => true }
    { 'warnings' => ["no image is updated: #{e.message}"], 'images' => images.map { still } }
  end

  def certname
    closure_scope['trusted']['certname'] || closure_scope.compiler.node.name
  end
end
