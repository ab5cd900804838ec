# frozen_string_literal: true

require 'yaml'

module Lab
  # The outcome of `puppet apply`, from its exit status and its report. Resources are named as in `Service[web]`.
  class PuppetRun
    attr_reader :status, :output

    def initialize(result, report_file)
      @status = result.status
      @output = result.output
      raise Error, "Puppet wrote no report:\n#{output}" unless File.exist?(report_file)

      @report = plain_data(YAML.parse_file(report_file))
    end

    # `changed`, `failed`, `skipped`, `noop` or `unchanged`.
    def outcome(resource)
      entry = status_of(resource)
      return :noop if entry['events'].any? { |event| event['status'] == 'noop' }

      %i[failed skipped changed].find { |flag| entry[flag.to_s] } || :unchanged
    end

    # The resources with that outcome.
    def resources(wanted)
      @report['resource_statuses'].keys.select { |resource| outcome(resource) == wanted }
    end

    def events(resource)
      status_of(resource)['events'].map { |event| event['message'] }
    end

    def corrective?(resource)
      status_of(resource)['corrective_change']
    end

    # What was logged about a resource at a level, such as `warning` or `err`.
    def logged(level, resource)
      logs = @report['logs'].select { |log| log['level'] == level && log['source'].include?(resource) }
      logs.map { |log| log['message'] }.join("\n")
    end

    # The services that Puppet restarted, once for each restart.
    def restarts
      refreshes = @report['logs'].select { |log| log['message'].start_with?("Triggered 'refresh'") }
      refreshes.filter_map { |log| log['source'][/Service\[(.*)\]/, 1] }
    end

    # How long the catalog took to apply.
    def seconds
      @report['metrics']['time']['values'].assoc('catalog_application').last
    end

    # RSpec prints this when an expectation on a run fails.
    def inspect
      "Puppet's run, with exit status #{status}:\n#{output}"
    end

    private

    def status_of(resource)
      @report['resource_statuses'].fetch(resource) { raise Error, "#{resource} is not in #{inspect}" }
    end

    # The report is tagged with Puppet's classes, which are not loaded here.
    def plain_data(document)
      document.grep(Psych::Nodes::Mapping).each { |node| node.tag = nil }
      document.to_ruby
    end
  end
end
