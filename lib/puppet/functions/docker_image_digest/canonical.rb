# frozen_string_literal: true

require_relative '../../../puppet_x/docker_digest/reference'

# @summary Gives the fully qualified spelling of an image reference, as the fact's keys have it.
Puppet::Functions.create_function(:'docker_image_digest::canonical') do
  # @param reference An image reference in any spelling.
  # @return The fully qualified reference, or the text untouched where it is not valid.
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
