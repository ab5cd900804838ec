# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'Copies between registries with different logins', pairs: [Acceptance::NEWEST] do
  def copy(name)
    "Docker_image_copy[#{name}]"
  end

  def crane_digest(name)
    host.run('crane', 'digest', name).output.strip
  end

  def target_digest(tag = 'success')
    host.write('docker/config.json', JSON.generate(auths: { @to.address => { auth: ['writer:to-secret'].pack('m0') } }))
    crane_digest(@to["app:#{tag}"]).tap { File.delete(host.path('docker/config.json')) }
  end

  def manifest
    <<~PUPPET
      docker_image_copy { '#{@to['app:success']}':
        source          => '#{@from['app']}',
        source_username => 'reader',
        source_password => Sensitive('from-secret'),
        target_username => 'writer',
        target_password => Deferred('join', [['to', 'secret'], '-']),
      }
      ~> exec { 'subscriber': command => '/bin/true', refreshonly => true }
      docker_image_digest { '#{registry['web:live']}': }
      class { 'docker_image_digest':
        manage_agent => false,
        copies       => { '#{registry['web:live']}' => { 'source' => '#{registry['web']}' } },
      }
    PUPPET
  end

  before(:context) do
    @from = Lab::Registry.new(host.path('../from'), login: %w[reader from-secret])
    @to = Lab::Registry.new(host.path('../to'), login: %w[writer to-secret])
    @release = @from.push('app', '1').manifest.digest
    @to.push('app:success', 'overwritten')
    registry.push('web', '1')

    @noop_requests = @to.requests_during { @noop = host.apply(manifest, '--noop') }
    @starts = host.agent_starts_during { @first = host.apply(manifest, '--debug') }
    @written = @first.output + File.read(host.path('report.yaml'))
    @copied = target_digest

    @signature_tag = "#{@release.tr(':', '-')}.sig"
    @signature = @from.push("app:#{@signature_tag}", 'signature').manifest.digest
    @signed = host.apply(manifest)

    @resident = host.serve('--tag-resolution-interval', '1s')
    @quiet_requests = @to.requests_during { @quiet = host.apply(manifest) }
    @pushed = registry.push('web', '2').manifest.digest
    Lab.await('the copy') { crane_digest(registry['web:live']) == @pushed }
    @status = JSON.parse(host.run('docker-digest', 'status', '--json').output)
  end

  after(:context) do
    [@resident, @from, @to].compact.each(&:stop)
    FileUtils.rm_f('/etc/docker-digest/puppet-copies.json')
  end

  it 'reports under noop what it would copy, and writes nothing' do
    expect(@noop.events(copy(@to['app:success']))).to match([include("would copy #{@release}")])
    expect(@noop_requests.map(&:verb).uniq).to contain_exactly('HEAD', 'GET')
  end

  it 'puts the target on the digest of the source, with a login for each side that it never shows' do
    expect([@first, @copied]).to match([have_attributes(status: 2), @release])
    expect(@written).not_to include('from-secret', 'to-secret')
  end

  it 'pulls a target after copying it, with one agent for both types' do
    expect(engine.version_of(registry['web:live'])).to eq('1')
    expect(@starts.size).to eq(1)
  end

  it 'copies a later signature, and refreshes subscribers only if the tag moves' do
    expect([@signed, target_digest(@signature_tag)]).to match([have_attributes(status: 2), @signature])
    expect(@first.output).to include("Exec[subscriber]: Triggered 'refresh'")
    expect(@signed.output).not_to include('Exec[subscriber]')
  end

  it 'reports no change if the source is unchanged' do
    expect(@quiet).to have_attributes(status: 0)
    expect(@quiet_requests.map(&:verb).uniq).to eq(['HEAD'])
  end

  it "leaves the class's copies to the resident agent between runs" do
    expect(@status).to include('degraded' => false, 'copies' => [include('image' => registry['web:live'])])
  end
end
