# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/reference'

# @summary Returns the fully qualified spelling of an image reference, as used for the fact's keys.
Puppet::Functions.create_function(:'docker_image_digest::canonical') do
  # @param reference An image reference in any spelling.
  # @return The fully qualified reference, or the unchanged text if it is not valid.
  # @example Look an image up in the fact
  #   $facts.dig('docker_image_digests', 'images', docker_image_digest::canonical('nginx'), 'status')
  dispatch :canonical do
    param 'String', :reference
    return_type 'String'
  end

  def canonical(reference)
    PuppetX::DockerDigest::Reference.canonical(reference)
  end
end
