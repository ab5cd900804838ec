# frozen_string_literal: true

require 'time'
require_relative '../../acceptance/support/acceptance'

# A site and its nodes, each with an engine of its own. `app` is staged, and `tool` is resolved at compile time.
module Fleet
  SOAK_SECONDS = 25
  STORES = { 'canary' => 'containerd', 'web1' => 'classic', 'web2' => 'containerd', 'newcomer' => 'classic' }.freeze
  RESOLVER = '/run/docker-digest/agent-resolver.sock'

  # Puppet's runs by certname, the version of `app` that each node then has, and the nodes that restarted it.
  Round = Struct.new(:runs, :versions, :restarted)

  attr_reader :site, :registry, :nodes

  def open_site
    @dir = Dir.mktmpdir
    @site = Lab::Site.new("#{@dir}/site")
    @registry = Lab::Registry.new("#{@dir}/registry")
    write_code
    @resident = site.serve('--tag-resolution-interval', '1s')
    @nodes = STORES.to_h { |name, store| [name, site.node(name, Lab::Engine.new(store, "#{@dir}/#{name}"))] }
  end

  def close_site
    [*nodes&.values&.map(&:engine), @resident, registry, site].compact.each(&:stop)
  end

  def release(version, command = Acceptance::SERVER)
    registry.push('app', version, Cmd: command)
  end

  # Runs Puppet on these nodes in parallel.
  def round(*names)
    results = names.map { |name| Thread.new { run_puppet(nodes.fetch(name)) } }.map(&:value)
    runs, versions, starts = results.transpose.map { |column| names.zip(column).to_h }
    Round.new(runs, versions, starts.reject { |_, started| started.empty? }.keys)
  end

  # Returns once PuppetDB has the facts that the nodes sent for this run.
  def reported_round(*names)
    before = names.to_h { |name| [name, last_report_time(name)] }
    round(*names).tap do
      Lab.await('PuppetDB to store the facts') { before.none? { |name, time| last_report_time(name) == time } }
    end
  end

  # The compiler uses an answer of PuppetDB for a second.
  def canary_round
    reported_round('canary').tap { sleep 1 }
  end

  def await_soak
    started = nodes['canary'].engine.docker('inspect', '--format', '{{.State.StartedAt}}', 'web')
    # The soak begins when the container has passed its health check.
    Lab.await('the soak') { Time.now > Time.iso8601(started) + SOAK_SECONDS + 5 }
  end

  def without_registry
    registry.stop
    yield
  ensure
    @registry = Lab::Registry.new("#{@dir}/registry", port: Integer(registry.address[/\d+\z/]))
  end

  def fleet(*arguments)
    Lab::Command.output({}, Lab::Host::AGENT, 'fleet', *arguments)
  end

  # What the user `puppet` gets for one request on a socket.
  def ask_as_puppet(socket, request)
    client = 'UNIXSocket.open(ARGV[0]) { |socket| socket.puts(ARGV[1]); puts socket.gets }'
    Lab::Command.run({}, 'setpriv', '--reuid=puppet', '--regid=puppet', '--clear-groups',
                     'ruby', '-rsocket', '-e', client, socket, JSON.generate(request)).output
  end

  private

  def run_puppet(node)
    run = nil
    starts = node.engine.starts_during { run = node.agent }
    [run, node.engine.version_of(registry['app']), starts]
  end

  def last_report_time(name)
    site.query(%(inventory[timestamp] { certname = "#{name}" }))
  end

  def write_code
    # Nothing is promoted during its probation, so the probation must end before the soak does.
    data = { manage_agent: false, images: { registry['app'] => { containers: ['web'], settle: 1, probation: 5 } },
             rollout: { canaries: 'certname ~ "^canary"', soak: SOAK_SECONDS } }
    site.write('common.yaml', JSON.generate(data.transform_keys { |name| "docker_image_digest::#{name}" }))
    site.write('code/environments/production/manifests/site.pp', <<~PUPPET)
      include docker_image_digest
      docker_image_digest { '#{registry['tool']}': ensure => docker_image_digest::resolve('#{registry['tool']}') }
    PUPPET
  end
end
