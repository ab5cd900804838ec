# frozen_string_literal: true

require 'json'

# @summary Renders the agent's settings file.
# @api private
Puppet::Functions.create_function(:'docker_image_digest::settings_yaml') do
  # @param settings The settings by option name.
  # @return The text of the file.
  dispatch :settings_yaml do
    param 'Docker_image_digest::Settings', :settings
    return_type 'String'
  end

  # Values are written as JSON, which every YAML parser reads alike: `02:00` and `no` stay text.
  def settings_yaml(settings)
    options = settings.transform_keys { |name| name.tr('_', '-') }.compact
    lines = options.sort.map { |name, value| "#{name}: #{JSON.generate(value)}\n" }
    "# Managed by Puppet: change docker_image_digest::settings instead.\n#{lines.join}"
  end
end
