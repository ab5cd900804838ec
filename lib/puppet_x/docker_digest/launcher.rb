# frozen_string_literal: true

require 'etc'
require_relative 'error'

module PuppetX
  module DockerDigest
    # Finds the `docker-digest` command, and the environment that it needs.
    module Launcher
      COMMAND = 'docker-digest'
      # Cron and some service managers give Puppet a PATH without these.
      SYSTEM_DIRECTORIES = %w[/usr/local/bin /usr/bin].freeze
      NO_JAVA_STATUS = 127

      class << self
        def candidates
          directories = ENV.fetch('PATH', '').split(File::PATH_SEPARATOR).select { |entry| entry.start_with?('/') }
          (directories | SYSTEM_DIRECTORIES).map { |directory| File.join(directory, COMMAND) }
        end

        def find
          candidates.find { |path| File.file?(path) && File.executable?(path) } ||
            raise(NotInstalled, "#{COMMAND} is not on PATH or in #{SYSTEM_DIRECTORIES.join(' or ')}; " \
                                'install the agent on this host')
        end

        # Changes when the agent is reinstalled. An upgrade may replace the jar and keep the launcher.
        def identity(path)
          jar = File.join(File.dirname(File.realpath(path)), "#{COMMAND}.jar")
          stats = [path, jar].select { |file| File.exist?(file) }.map { |file| File.stat(file) }
          [path, *stats.map { |stat| [stat.ino, stat.mtime] }]
        end

        # The launcher script exits with 127 if it finds no Java.
        def error_for(status)
          status == NO_JAVA_STATUS ? NotInstalled : Error
        end

        # A Puppet service often has no HOME, and Docker's credentials are found through it.
        def home
          ENV.fetch('HOME', '').empty? ? Etc.getpwuid(Process.euid)&.dir : Dir.home
        rescue ArgumentError
          nil
        end
      end
    end
  end
end
