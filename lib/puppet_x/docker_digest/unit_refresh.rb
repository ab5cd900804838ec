# frozen_string_literal: true

require_relative 'command'

module PuppetX
  module DockerDigest
    # Makes a change to the systemd unit or scripts of a `docker::run` cause exactly one restart. If `docker-digest` has
    # already restarted the container, the service's refresh is dropped. If Puppet skips the service, the previous files
    # are put back, so that the next run changes them again.
    class UnitRefresh
      MAX_BYTES = 1024 * 1024

      # This must be called before Puppet writes the run's files.
      def initialize(run, catalog_run)
        @run = run
        @catalog_run = catalog_run
        @previous = run.files.to_h { |file| [file[:path], read(file[:path])] }.compact
        unit = self
        run.service.define_singleton_method(:refresh) do
          unit.needed? ? super() : info('Not restarted, as docker_image_digest has left nothing to restart for')
        end
      end

      def needed?
        sources = @catalog_run.refresh_sources(@run.service, @run.container)
        return sources.any? if @catalog_run.restarted?(@run.container)

        !@catalog_run.kept.key?(@run.container) || !sources.all? { |source| only_new_image?(source) }
      end

      # Restores the files of a skipped service. With the new files, a reboot would start an image that has passed no
      # health check, or does not exist. And the next run would find nothing to change, and so not refresh the service.
      def finished
        return if @catalog_run.restarted?(@run.container) || !skipped?

        changed = @previous.reject { |path, content| [content, nil].include?(read(path)) }
        restore(changed) if changed.any?
      end

      private

      def skipped?
        @catalog_run.status_of(@run.service)&.dependency_failed?
      end

      # A shell is still reading the start script, so a file is replaced and not overwritten.
      def restore(files)
        files.each { |path, content| Puppet::FileSystem.replace_file(path) { |file| file.binmode.write(content) } }
        @run.service.notice("Put back the previous #{files.keys.join(', ')}, as the service was skipped")
        Command.output('systemctl', 'daemon-reload') if files.keys.any? { |path| path.end_with?('.service') }
      rescue SystemCallError, Error => e
        @run.service.err("could not put back the unit's previous files: #{e.message}; run Puppet again before a reboot")
      end

      def only_new_image?(source)
        return false unless source.type == :file && @previous.key?(source[:path])

        before, now = [@previous[source[:path]], read(source[:path]).to_s].map { |text| text.split(/(\s+)/) }
        before.size == now.size && before.zip(now).all? { |old, word| [old, @run.image].include?(word) }
      end

      def read(path)
        File.binread(path) if File.file?(path) && File.size(path) <= MAX_BYTES
      rescue SystemCallError
        nil
      end
    end
  end
end
