# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/resolver'

# @summary Returns an image's name with the newest tag in a version range, so that every node gets the same version.
#
# The agent on the compiler chooses the tag. It never returns a lower one than it did for the same arguments, or than
# the node's fact has in that range. If the registry fails, this warns and returns the last answer. If there is none,
# the compile fails, unless there is a block.
Puppet::Functions.create_function(:'docker_image_digest::newest') do
  # @param image An image reference whose tag is the lowest version to use.
  # @param level How far the version may move.
  # @param patterns Regular expressions in Java's syntax, which must match whole tags.
  # @param fallback Receives the reason why no tag is known, and returns a value to use instead.
  # @return The name as it was written, with the chosen tag.
  # @example
  #   docker::run { 'db':
  #     image => docker_image_digest::newest('postgres:16.4', 'minor'),
  #   }
  dispatch :newest do
    param 'String[1]', :image
    param 'Enum[patch, minor, major]', :level
    optional_param 'Struct[{Optional[include_tags] => String, Optional[exclude_tags] => String}]', :patterns
    optional_block_param 'Callable[1, 1]', :fallback
    return_type 'Any'
  end

  def newest(image, level, patterns = {}, &fallback)
    answer = ask(patterns.merge('image' => image, 'track' => level, 'node_images' => node_images))
    raise Puppet::Error, answer['warning'] unless answer['tag'] || fallback

    Puppet.warning(answer['warning']) if answer['warning']
    answer['tag'] ? "#{image.rpartition(':').first}:#{answer['tag']}" : fallback.call(answer['warning'])
  end

  # Another compiler may have given the node a later tag than the one in this compiler's cache.
  def node_images
    images = %w[docker_image_digests images].reduce(closure_scope['facts']) do |facts, key|
      facts[key] if facts.is_a?(Hash)
    end
    images.is_a?(Hash) ? images.keys.grep(String) : []
  end

  def ask(fields)
    PuppetX::DockerDigest::Resolver.request('newest', fields)
  rescue PuppetX::DockerDigest::RequestFailed => e
    raise Puppet::Error, e.message
  rescue PuppetX::DockerDigest::Error => e
    { 'warning' => "no newest tag of #{fields['image']} is known: #{e.message}" }
  end
end
