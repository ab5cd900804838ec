# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/resolver'

# @summary Returns a tag's current digest, so that every node gets the same digest.
#
# The agent on the compiler looks each tag up once per `tag-resolution-interval`. If the registry fails, this warns
# and returns the digest that the node was last given, or else the compiler's cached digest. If the compiler has no
# cached digest, the compile fails, unless there is a block.
Puppet::Functions.create_function(:'docker_image_digest::resolve') do
  # @param image An image reference.
  # @param fallback Receives the reason why no digest is known, and returns a value to use instead.
  # @return The top-level digest, which covers every platform.
  # @example For a resource of your own
  #   docker_image_digest { 'nginx:1.27':
  #     ensure => docker_image_digest::resolve('nginx:1.27'),
  #   }
  dispatch :one do
    param 'String', :image
    optional_block_param 'Callable[1, 1]', :fallback
    return_type 'Any'
  end

  # @param images Image references, which are looked up in parallel.
  # @param fallback As for one image.
  # @return Each reference, with its digest.
  dispatch :many do
    param 'Array[String]', :images
    optional_block_param 'Callable[1, 1]', :fallback
    return_type 'Hash[String, Any]'
  end

  def one(image, &fallback)
    many([image], &fallback).fetch(image)
  end

  def many(images, &fallback)
    images.zip(answers(images)).to_h do |image, answer|
      raise Puppet::Error, answer['warning'] unless answer['digest'] || fallback

      digest = answer['digest'] && digest_for_node(answer)
      Puppet.warning(warning_for(answer, digest)) if answer['warning']
      [image, digest || fallback.call(answer['warning'])]
    end
  end

  def warning_for(answer, digest)
    return answer['warning'] if digest == answer['digest']

    answer['warning'].sub('the last known digest', "the node's pinned digest #{digest}")
  end

  # Another compiler may have given the node a later digest than the one in this compiler's cache.
  def digest_for_node(answer)
    given = ['docker_image_digests', 'images', answer['image'], 'pinned_digest']
            .reduce(closure_scope['facts']) { |facts, key| facts[key] if facts.is_a?(Hash) }
    answer['warning'] && given.is_a?(String) && given.match?(/\Asha\d+:\h+\z/) ? given : answer['digest']
  end

  def answers(images)
    PuppetX::DockerDigest::Resolver.request('resolve', 'images' => images).fetch('images')
  rescue PuppetX::DockerDigest::RequestFailed => e
    raise Puppet::Error, e.message
  rescue PuppetX::DockerDigest::Error => e
    images.map { |image| { 'warning' => "no digest of #{image} is known: #{e.message}" } }
  end
end
