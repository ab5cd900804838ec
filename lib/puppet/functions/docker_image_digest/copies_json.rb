# frozen_string_literal: true

require 'json'

# @summary Renders the list of copies that the resident agent follows for Puppet.
# @api private
Puppet::Functions.create_function(:'docker_image_digest::copies_json') do
  # @param copies The attributes of each copy, by target.
  # @return The text of the file, which has no credentials.
  dispatch :copies_json do
    param 'Hash[String, Hash]', :copies
    return_type 'String'
  end

  def copies_json(copies)
    entries = copies.map { |target, given| { 'target' => target }.merge(given.slice('source', 'platform').compact) }
    "#{JSON.pretty_generate('version' => 1, 'copies' => entries)}\n"
  end
end
