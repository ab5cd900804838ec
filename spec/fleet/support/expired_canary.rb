# frozen_string_literal: true

# Two canaries that exist only as facts in PuppetDB. One passed a digest. The other quarantined it, eight days ago.
module ExpiredCanary
  IMAGE = 'docker.io/library/expiring:latest'
  RUNNING, DISPUTED = %w[a b].map { |digit| "sha256:#{digit * 64}" }
  QUERIES = ['certname ~ "^trial"', 'nodes { certname ~ "^trial" }',
             'facts[certname, value] { name = "role" and value = "trial" order by certname limit 5 }'].freeze

  def expire_a_canary
    trial = { content: DISPUTED, digests: [DISPUTED], since: (Time.now - 7200).utc.iso8601, healthy: true }
    report_as('trial-alive', Time.now, trials: [trial])
    report_as('trial-dead', Time.now - (8 * 86_400), quarantined: [{ digest: DISPUTED, content: DISPUTED }])
    site.expire_nodes
    Lab.await('PuppetDB to expire the node') { site.query('nodes { certname = "trial-dead" }').empty? }
  end

  def deactivate_the_expired_canary
    site.submit('deactivate_node', 3, 'trial-dead', Time.now)
    sleep 1 # The compiler uses an answer of PuppetDB for a second.
  end

  # The `ensure` that another node gets, for each kind of canary query.
  def stages_beside_the_expired_canary
    reply = ask_as_puppet(Fleet::RESOLVER, op: 'stage', certname: 'other', fact: fact_with(pinned_digest: RUNNING),
                                           images: QUERIES.map { |query| { image: IMAGE, canaries: query } })
    JSON.parse(reply).fetch('images').map { |stage| stage['ensure'] }
  end

  private

  def report_as(certname, time, image)
    site.submit('replace_facts', 5, certname, time, environment: 'production', producer: 'localhost',
                                                    values: { role: 'trial', docker_image_digests: fact_with(image) })
  end

  def fact_with(image)
    { images: { IMAGE => { status: 'current', local_digest: RUNNING }.merge(image) } }
  end
end
