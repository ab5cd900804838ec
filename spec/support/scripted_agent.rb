# frozen_string_literal: true

require 'fileutils'
require 'json'
require 'shellwords'

# Puts spec/fixtures/scripted_agent.rb in a directory as `docker-digest`, and reads the requests that it received.
class ScriptedAgent
  PROGRAM = File.expand_path('../fixtures/scripted_agent.rb', __dir__)
  # Always MRI, which starts quickly, even if the specs run on JRuby.
  RUBY = ENV.fetch('PATH').split(':').map { |entry| File.join(entry, 'ruby') }.find { |path| File.executable?(path) }
  OLD = "sha256:#{'a' * 64}"
  NEW = "sha256:#{'b' * 64}"
  SCRIPT = {
    'hello' => { reply: { protocol: 2, version: '0.2.0' } },
    'prefetch' => { reply: {} },
    'plan' => { reply: { verdict: 'in_sync', local_digest: OLD } },
    'instances' => { reply: { instances: [] } },
    'facts' => { reply: { fact: nil } }
  }.freeze

  attr_reader :command

  def initialize(directory)
    @directory = directory
    @command = File.join(directory, 'bin', 'docker-digest')
    @script = SCRIPT.dup
    FileUtils.mkdir_p(File.dirname(command))
    on('hello', **SCRIPT['hello'])
  end

  def launcher
    "#!/bin/sh\nexec #{[RUBY, '--disable-gems', PROGRAM, @directory].shelljoin} \"$@\"\n"
  end

  def install(text = launcher)
    File.write("#{command}.new", text, perm: 0o755)
    File.rename("#{command}.new", command)
  end

  def uninstall
    File.delete(command)
  end

  def on(key, **step)
    @script[key] = step
    File.binwrite(File.join(@directory, 'script.json'), JSON.generate(@script))
  end

  # Answers `hello` as version 0.1.0 does.
  def support_only_protocol1
    on('hello', reply: { error: { kind: 'config', message: 'docker-digest 0.1.0 speaks protocol 1, not 2' } })
    on('hello 1', reply: { protocol: 1, version: '0.1.0' })
  end

  # A `busy` step does not end before the block does.
  def keep_busy
    FileUtils.touch(file = File.join(@directory, 'busy'))
    yield
  ensure
    File.delete(file)
  end

  def changes(message = 'old → new')
    %w[plan apply].each { |op| on(op, reply: { verdict: 'change', message: message, local_digest: OLD }) }
  end

  def requests(operation = nil)
    lines('requests').map { |line| JSON.parse(line) }.select { |request| [nil, request['op']].include?(operation) }
  end

  def operations
    requests.map { |request| request['op'] }
  end

  def planned
    requests('plan').map { |request| request['resource'] }
  end

  def starts
    lines('pids').size
  end

  # The operations of `busy` steps that finished.
  def finished
    lines('finished')
  end

  def home
    lines('home').first
  end

  # The agents and their children that still run. A killed process may stay a zombie until init reaps it.
  def survivors
    (lines('pids') + lines('helpers')).select do |pid|
      !ending?(File.read("/proc/#{pid}/status"))
    rescue Errno::ENOENT, Errno::ESRCH
      false
    end
  end

  private

  # A process that has been sent KILL still has to be scheduled before it ends.
  def ending?(status)
    status.match?(/^State:\s+[XZ]/) || status[/^ShdPnd:\s+(\h+)/, 1].hex[Signal.list['KILL'] - 1] == 1
  end

  def lines(name)
    path = File.join(@directory, name)
    File.exist?(path) ? File.readlines(path, chomp: true, encoding: 'UTF-8') : []
  end
end
