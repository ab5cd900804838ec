# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The tasks', pairs: [Acceptance::OLDEST] do
  # As Bolt does it: only the script and the files that its metadata lists are copied.
  def upload(name)
    metadata = JSON.parse(File.read("#{Lab::CHECKOUT}/tasks/#{name}.json"))
    script = "docker_image_digest/tasks/#{name}.rb"
    [script, *metadata['files']].each do |file|
      host.write("#{name}/#{file}", File.read(host.path("modules/#{file}")), perm: 0o755)
    end
    host.path("#{name}/#{script}")
  end

  def task(name, **parameters)
    context = { _task: "docker_image_digest::#{name}", _installdir: host.path(name) }
    host.write('stdin', JSON.generate(parameters.merge(context)))
    result = host.run('sh', '-c', 'exec "$0" <"$1"', upload(name), host.path('stdin'))
    { status: result.status, result: JSON.parse(result.stdout), running: engine.version_running_in('web') }
  end

  def succeed_with(running:, **fields)
    match(status: 0, running: running,
          result: include('schema' => 1, 'images' => [include(fields.transform_keys(&:to_s))]))
  end

  before(:context) do
    app = registry['app']
    File.write(Lab::Host::SETTINGS, "settle: 1s\n")
    first = release('app', '1')
    run_container('web', app)
    release('app', '2')

    @check = task('check')
    @noop = task('sync', images: [app], containers: ['web'], _noop: true)
    File.write(Lab::Host::SETTINGS, "settle: 1s\nmin-age: 1h\napproval: manual\n")
    @ambiguous = task('freeze', until: '01/05/2027')
    @freeze = task('freeze', images: ['web'], until: '3d', reason: 'audit')
    @approve = task('approve', image: 'web')
    @unfreeze = task('unfreeze')
    @sync = task('sync', images: [app], containers: ['web'], local_tags: ['app:live'], now: true, reason: 'a fix')
    File.write(Lab::Host::SETTINGS, "settle: 1s\n")
    @tagged = engine.version_of('app:live')
    @noop_rollback = task('rollback', image: 'web', to: first.digest, _noop: true)
    @rollback = task('rollback', image: app)
    @unquarantine = task('unquarantine', image: app)
    registry.push('app', '3', Cmd: ['/busybox', 'sh', '-c', 'echo hunter$((1 + 1)); exit 1'])
    @bad = task('sync', images: [registry['typo'], app], restart: true)
    release('app', '4')
    @puppet = host.apply(declare('app', "approval => manual, freeze => ['2020-01-01', '2020-12-20..2999-01-05']"))
    @planned = task('sync', images: [app], restart: true, now: true)
    File.write(Lab::Host::SETTINGS, "timeuot: 5s\n")
    @mistyped = task('check', offline: true)
  end

  it 'check reports, and changes nothing' do
    expect(@check).to succeed_with(running: '1', image: registry['app:latest'], status: 'outdated')
  end

  it 'sync reports under noop what it would do' do
    expect(@noop).to succeed_with(running: '1', status: 'outdated', changes: include(/web/))
  end

  it 'freeze holds even approved content, until unfreeze' do
    expect(@freeze).to match(status: 0, running: '1', result: include('freezes' => [include('reason' => 'audit')]))
    expect(@approve).to succeed_with(running: '1', status: 'held', reason: 'frozen')
    expect(@unfreeze).to match(status: 0, running: '1', result: include('changes' => be_any, 'freezes' => []))
  end

  it "sync keeps to the dates in a resource's `freeze`" do
    expect(@puppet).to have_attributes(status: 0)
    expect(@planned).to succeed_with(running: '1', status: 'held', reason: 'frozen')
  end

  it 'freeze refuses an ambiguous date' do
    expect(@ambiguous).to include(status: 1, result: include('_error' => include('msg' => /ambiguous/)))
  end

  it 'rollback reports under noop what it would do' do
    expect(@noop_rollback).to succeed_with(running: '2', changes: include(/web/))
  end

  it 'sync with `now` updates the container and the local tag before their minimum age' do
    expect(@sync).to succeed_with(running: '2', status: 'current')
    expect(@tagged).to eq('2')
  end

  it 'rollback restores the previous image, and unquarantine lifts the quarantine' do
    expect(@rollback).to succeed_with(running: '1', status: 'held', reason: 'quarantined')
    expect(@unquarantine).to succeed_with(running: '1', status: 'outdated')
  end

  it 'gives `_error` beside the result of each image that failed' do
    expect(@bad).to include(status: 1, running: '1')
    expect(@bad[:result]['images'].map { |image| image['error']['kind'] }).to eq(%w[not_found unhealthy])
    expect(@bad[:result]['_error']).to match(
      'kind' => 'docker_image_digest/not_found', 'msg' => /typo.*\n.*web/m,
      'details' => { 'images' => [registry['typo:latest'], registry['app:latest']] }
    )
  end

  it "keeps a failed container's output under `_sensitive`" do
    result = @bad[:result].dup

    expect(result.delete('_sensitive')).to eq('log_lines' => { registry['app:latest'] => ['hunter2'] })
    expect(result.to_json).not_to include('hunter2')
  end

  it 'gives `_error` for a failure of the whole command' do
    expect(@mistyped[:status]).to eq(1)
    expect(@mistyped[:result]['_error']).to include('kind' => 'docker_image_digest/config', 'msg' => /timeuot/)
  end
end
