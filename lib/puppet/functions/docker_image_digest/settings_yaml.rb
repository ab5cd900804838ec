# frozen_string_literal: true

require 'json'

# @summary Renders the agent's settings as YAML.
# @api private
Puppet::Functions.create_function(:'docker_image_digest::settings_yaml') do
  # @param settings The settings by option name.
  # @return One line for each setting, with secrets in clear text.
  dispatch :settings_yaml do
    param 'Docker_image_digest::Settings', :settings
    return_type 'String'
  end

  # Values are written as JSON, which every YAML parser reads the same way: `02:00` and `no` stay text.
  def settings_yaml(settings)
    settings.sort.map do |name, value|
      "#{name}: #{JSON.generate(value.respond_to?(:unwrap) ? value.unwrap : value)}\n"
    end.join
  end
end
