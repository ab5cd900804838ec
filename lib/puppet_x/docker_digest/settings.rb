# frozen_string_literal: true

require 'yaml'
require_relative 'launcher'
require_relative 'reference'

module PuppetX
  module DockerDigest
    # The few settings of the agent, `docker-digest`, that this module needs. They are read as the agent reads them.
    module Settings
      FILE = '/etc/docker-digest/config.yaml'
      MAX_BYTES = 8 * 1024 * 1024
      # Unlike the agent, Ruby reads `listen: :9464` as a symbol.
      SCALARS = %w[Symbol Date Time].freeze
      # Callers ignore these errors, because the agent reads the same file and reports them.
      UNREADABLE = [Psych::Exception, SystemCallError, EncodingError, ArgumentError].freeze

      class << self
        def file
          variable('DOCKER_DIGEST_CONFIG') || FILE
        end

        def state_directory
          value('state-dir') ||
            if Process.euid.zero?
              '/var/lib/docker-digest'
            else
              File.join(variable('XDG_STATE_HOME') || "#{Launcher.home}/.local/state", 'docker-digest')
            end
        end

        def socket
          runtime = variable('XDG_RUNTIME_DIR') unless Process.euid.zero?
          value('socket') || File.join(runtime || '/run', 'docker-digest', 'agent.sock')
        end

        def unit_prefix(image)
          images = in_file(file, 'images')
          _, keys = images.find { |name, _| Reference.canonical(name) == image } if images.is_a?(Hash)
          lookup(keys, 'unit-prefix') || value('unit-prefix')
        rescue *UNREADABLE
          nil
        end

        # The images of each group, from `text` or else from the file.
        def groups(text = nil)
          groups = text.is_a?(String) ? in_text(text, 'groups') : in_file(file, 'groups')
          lists = groups.is_a?(Hash) ? groups.values.map { |group| lookup(group, 'images') } : []
          lists.grep(Array).map { |images| images.map { |image| Reference.canonical(image) } }
        rescue *UNREADABLE
          []
        end

        # Regular files only: reading a pipe could wait for ever.
        def text_of(path)
          return '' unless File.file?(path)

          File.open(path, 'rb:BOM|UTF-8') { |io| io.gets(nil, MAX_BYTES) }.to_s.scrub.encode(Encoding::UTF_8)
        end

        private

        def value(name)
          found = variable("DOCKER_DIGEST_#{name.tr('-', '_').upcase}") || in_file(file, name)
          # Puppet Server runs this too, and the JRuby of Debian's Puppet Server 7 has no filter_map.
          (found || secrets_files.map { |path| in_file(path, name) }.compact.first)&.to_s
        end

        def secrets_files
          paths = variable('DOCKER_DIGEST_SECRETS_FILE')&.split(/[,\s]+/) || in_file(file, 'secrets-file')
          Array(paths).map(&:to_s).select { |path| File.readable?(path) }
        end

        def in_file(path, name)
          in_text(text_of(path), name)
        end

        def in_text(text, name)
          lookup(YAML.safe_load(text, aliases: true, permitted_classes: SCALARS), name)
        end

        def lookup(settings, name)
          settings.values_at(name, name.tr('-', '_')).compact.first if settings.is_a?(Hash)
        end

        def variable(name)
          ENV.fetch(name) unless ENV.fetch(name, '').empty?
        end
      end
    end
  end
end
