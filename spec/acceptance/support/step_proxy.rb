# frozen_string_literal: true

require 'json'
require 'socket'

# Passes the agent's requests to the engine, and names each step that it sees: a change that the engine has answered, or
# new progress in the journal. The block gets the name while the agent still waits for the engine.
class StepProxy
  CHANGE = %r{\A(POST|PUT|DELETE) (?:/v[\d.]+)?(/[^?\s]+)}.freeze
  OBJECT = %r{\A/(\w+)/(?!create\z).+?(/(?:start|stop|kill|rename|exec|tag|archive|update|\w*connect))?\z}.freeze

  attr_reader :steps

  def self.open(host, engine, on_step)
    proxy = new(host, engine, on_step)
    yield proxy
  ensure
    proxy&.close
  end

  def initialize(host, engine, on_step)
    @journal = host.path('state/journal/*.json')
    @engine = engine
    @on_step = on_step
    @steps = []
    @lock = Mutex.new
    @server = UNIXServer.new(host.path('proxy.sock'))
    @listener = Thread.new { loop { Thread.new(@server.accept) { |client| relay(client) } } }
  end

  def url
    "unix://#{@server.path}"
  end

  def close
    @listener.kill.join
    File.delete(@server.path)
    @server.close
  end

  private

  def relay(client)
    UNIXSocket.open(@engine.url.delete_prefix('unix://')) do |engine|
      changes = []
      while (ready, = IO.select([client, engine], nil, nil, 120))
        ready.include?(client) ? pass_request(client, engine, changes) : pass_answer(engine, client, changes)
      end
    end
  rescue EOFError, Errno::EPIPE, Errno::ECONNRESET
    nil
  ensure
    client.close
  end

  def pass_request(client, engine, changes)
    data = client.readpartial(65_536)
    @lock.synchronize { note_journal }
    CHANGE.match(data) { |line| changes << "#{line[1]} #{general(line[2])}" }
    engine.write(data)
  end

  def pass_answer(engine, client, changes)
    data = engine.readpartial(65_536)
    @lock.synchronize { note(changes.shift) } unless changes.empty?
    client.write(data)
  end

  # Without ids, a step has the same name in every release. A start names its Compose service, if there is one.
  def general(path)
    service = path[%r{\A/containers/(.+)/start\z}, 1]&.then { |container| service_of(container) }
    path.sub(OBJECT, "/\\1/#{service || 'ID'}\\2")
  end

  def service_of(container)
    @engine.docker('inspect', '--format', '{{index .Config.Labels "com.docker.compose.service"}}', container)[/\A\w+/]
  end

  def note_journal
    entry = Dir[@journal].first&.then { |file| JSON.parse(File.read(file)) } or return
    progress = entry.values_at('phase', 'step', 'hooks')
    note("journal #{entry.fetch('phase')}") unless progress == @progress
    @progress = progress
  rescue Errno::ENOENT
    nil
  end

  def note(kind)
    steps << "#{kind} ##{steps.count { |step| step.start_with?("#{kind} #") } + 1}"
    @on_step.call(steps.last)
  end
end
