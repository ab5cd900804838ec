# frozen_string_literal: true

require 'json'
require 'tempfile'
require_relative 'child_process'
require_relative 'error'
require_relative 'launcher'
require_relative 'task_parameters'

module PuppetX
  module DockerDigest
    # A Bolt task: parameters on stdin, one command of the agent (`docker-digest`), and its JSON on stdout.
    class Task
      # The agent has timeouts of its own. This only catches an agent that hangs.
      SECONDS = 3600
      MAX_BYTES = 16 * 1024 * 1024
      LAST_LINES = 10

      def self.main(command)
        result = new(command).result($stdin.read(MAX_BYTES).to_s)
        puts JSON.generate(result)
        exit(!result.key?('_error'))
      end

      def initialize(command, seconds = SECONDS)
        @command = command
        @seconds = seconds
      end

      def result(input)
        arguments = TaskParameters.new(@command, input).arguments
        report = report_of(Launcher.find, @command, '--json', *arguments)
        images = report.fetch('images', [])
        report.merge(take_log_lines(images), failure_in(report, images))
      rescue NotInstalled => e
        error('not_installed', e.message)
      rescue Error => e
        error(e.kind, e.message)
      end

      private

      # Output goes to files: a child that the agent leaves behind would hold a pipe open.
      def report_of(path, *arguments)
        Tempfile.create do |out|
          Tempfile.create do |err|
            status = run(path, *arguments, out: out, err: err)
            parse(text_of(out)) || raise(crash_error(path, status, text_of(err)))
          end
        end
      rescue SystemCallError => e
        raise Error, "could not run #{path}: #{e.message}"
      end

      def run(*command, **outputs)
        process = ChildProcess.new(*command, in: File::NULL, **outputs)
        return process.status if ends_in_time?(process)

        process.kill
        raise Error.new("docker-digest #{@command} did not end within #{@seconds} s, and was stopped; " \
                        'its next run resumes any unfinished update', kind: 'timeout')
      end

      # After a timeout or a signal, the agent may still finish the update in progress.
      def ends_in_time?(process)
        process.exited_within?(@seconds)
      ensure
        process.stop
      end

      def text_of(file)
        File.binread(file.path, MAX_BYTES).to_s.dup.force_encoding(Encoding::UTF_8).scrub
      end

      # `freeze` and `unfreeze` report `freezes`, and no images.
      def parse(text)
        report = JSON.parse(text)
        report if report.is_a?(Hash) && report.fetch('images', report['freezes']).is_a?(Array)
      rescue JSON::ParserError
        nil
      end

      def crash_error(path, status, log)
        last_lines = log.lines.last(LAST_LINES).join.strip
        Launcher.error_for(status.exitstatus).new("#{path} #{@command} gave no result (#{status}): #{last_lines}")
      end

      # A container may print anything, and Bolt keeps `_sensitive` out of its logs.
      def take_log_lines(images)
        lines = images.to_h { |image| [image['image'], image.delete('log_lines')] }.compact
        lines.empty? ? {} : { '_sensitive' => { 'log_lines' => lines } }
      end

      def failure_in(report, images)
        failed = images.select { |image| image['error'] }
        errors = [report, *failed].filter_map { |entry| entry['error'] }
        return {} if errors.empty?

        error(errors.first['kind'], errors.map { |entry| entry['message'] }.join("\n"),
              'images' => failed.map { |image| image['image'] })
      end

      def error(kind, message, details = {})
        { '_error' => { 'kind' => "docker_image_digest/#{kind}", 'msg' => message, 'details' => details } }
      end
    end
  end
end
