interactions:
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/installation
  response:
    body:
      string: '{"id":1,"account":{"login":"acme","id":1,"node_id":"MDpPcmcx","type":"Organization","avatar_url":"http://127.0.0.1:43643/avatars/u/acme","url":"http://127.0.0.1:43643/orgs/acme"},"repository_selection":"all","access_tokens_url":"http://127.0.0.1:43643/app/installations/1/access_tokens","repositories_url":"http://127.0.0.1:43643/installation/repositories","html_url":"http://127.0.0.1:43643/settings/installations/1","app_id":4242,"app_slug":"driftbot","target_type":"Organization","permissions":{"contents":"write","pull_requests":"write","issues":"write","metadata":"read","workflows":"write","checks":"read","statuses":"read","actions":"read"},"events":[],"created_at":"2026-12-31T07:43:24.636Z","updated_at":"2026-12-31T07:43:24.636Z","single_file_name":null,"has_multiple_single_files":false,"single_file_paths":[],"suspended_by":null,"suspended_at":null}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: '{"permissions": {"contents": "write", "pull_requests": "write", "issues":
      "write", "metadata": "read", "workflows": "write", "checks": "read", "statuses":
      "read", "actions": "read"}}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '182'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: POST
    uri: http://127.0.0.1:43643/app/installations/1/access_tokens
  response:
    body:
      string: '{"token":"scrubbed","expires_at":"2026-12-31T08:43:25.410Z","permissions":{"contents":"write","pull_requests":"write","issues":"write","metadata":"read","workflows":"write","checks":"read","statuses":"read","actions":"read"},"repository_selection":"all"}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 201
      message: Created
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/git/ref/heads/main
  response:
    body:
      string: '{"ref":"refs/heads/main","node_id":"MDpSZWYx","url":"http://127.0.0.1:43643/repos/acme/app/git/ref/heads/main","object":{"type":"commit","sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","url":"http://127.0.0.1:43643/repos/acme/app/git/commits/6b11044b121527eea94d39c347ea7d83123dcb4e"}}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/pulls?head=acme%3Adriftbot%2Ftests%2Fmain&page=1&per_page=100&state=all
  response:
    body:
      string: '[]'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app
  response:
    body:
      string: '{"id":1,"node_id":"MDpSZXBvc2l0b3J5MQ","name":"app","full_name":"acme/app","private":false,"owner":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"html_url":"http://127.0.0.1:43643/acme/app","description":null,"fork":false,"url":"http://127.0.0.1:43643/repos/acme/app","forks_url":"http://127.0.0.1:43643/repos/acme/app/forks","keys_url":"http://127.0.0.1:43643/repos/acme/app/keys{/key_id}","collaborators_url":"http://127.0.0.1:43643/repos/acme/app/collaborators{/collaborator}","teams_url":"http://127.0.0.1:43643/repos/acme/app/teams","hooks_url":"http://127.0.0.1:43643/repos/acme/app/hooks","issue_events_url":"http://127.0.0.1:43643/repos/acme/app/issues/events{/number}","events_url":"http://127.0.0.1:43643/repos/acme/app/events","assignees_url":"http://127.0.0.1:43643/repos/acme/app/assignees{/user}","branches_url":"http://127.0.0.1:43643/repos/acme/app/branches{/branch}","tags_url":"http://127.0.0.1:43643/repos/acme/app/tags","blobs_url":"http://127.0.0.1:43643/repos/acme/app/git/blobs{/sha}","git_tags_url":"http://127.0.0.1:43643/repos/acme/app/git/tags{/sha}","git_refs_url":"http://127.0.0.1:43643/repos/acme/app/git/ref{/sha}","trees_url":"http://127.0.0.1:43643/repos/acme/app/git/trees{/sha}","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/{sha}","languages_url":"http://127.0.0.1:43643/repos/acme/app/languages","stargazers_url":"http://127.0.0.1:43643/repos/acme/app/stargazers","contributors_url":"http://127.0.0.1:43643/repos/acme/app/contributors","subscribers_url":"http://127.0.0.1:43643/repos/acme/app/subscribers","subscription_url":"http://127.0.0.1:43643/repos/acme/app/subscription","commits_url":"http://127.0.0.1:43643/repos/acme/app/commits{/sha}","git_commits_url":"http://127.0.0.1:43643/repos/acme/app/git/commits{/sha}","comments_url":"http://127.0.0.1:43643/repos/acme/app/comments{/number}","issue_comment_url":"http://127.0.0.1:43643/repos/acme/app/issues/comments{/number}","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/{+path}","compare_url":"http://127.0.0.1:43643/repos/acme/app/compare/{base}...{head}","merges_url":"http://127.0.0.1:43643/repos/acme/app/merges","archive_url":"http://127.0.0.1:43643/repos/acme/app/{archive_format}{/ref}","downloads_url":"http://127.0.0.1:43643/repos/acme/app/downloads","issues_url":"http://127.0.0.1:43643/repos/acme/app/issues{/number}","pulls_url":"http://127.0.0.1:43643/repos/acme/app/pulls{/number}","milestones_url":"http://127.0.0.1:43643/repos/acme/app/milestones{/number}","notifications_url":"http://127.0.0.1:43643/repos/acme/app/notifications{?since,all,participating}","labels_url":"http://127.0.0.1:43643/repos/acme/app/labels{/name}","releases_url":"http://127.0.0.1:43643/repos/acme/app/releases{/id}","deployments_url":"http://127.0.0.1:43643/repos/acme/app/deployments","created_at":"2026-12-31T07:43:24.613Z","updated_at":"2026-12-31T07:43:24.636Z","pushed_at":"2026-12-31T07:43:24.613Z","git_url":"git://127.0.0.1:43643/acme/app.git","ssh_url":"git@127.0.0.1:43643:acme/app.git","clone_url":"http://127.0.0.1:43643/acme/app.git","svn_url":"http://127.0.0.1:43643/acme/app","homepage":null,"size":1,"stargazers_count":0,"watchers_count":0,"language":null,"has_issues":true,"has_projects":true,"has_downloads":true,"has_wiki":true,"has_pages":false,"has_discussions":false,"forks_count":0,"mirror_url":null,"archived":false,"disabled":false,"open_issues_count":0,"license":null,"allow_forking":true,"is_template":false,"topics":[],"visibility":"public","forks":0,"open_issues":0,"watchers":0,"default_branch":"main","permissions":{"admin":true,"maintain":true,"push":true,"triage":true,"pull":true},"allow_rebase_merge":true,"allow_squash_merge":true,"allow_merge_commit":true,"allow_auto_merge":false,"delete_branch_on_merge":false}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/git/matching-refs/heads/driftbot/tests/main
  response:
    body:
      string: '[]'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/git/commits/6b11044b121527eea94d39c347ea7d83123dcb4e
  response:
    body:
      string: '{"sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","node_id":"MDpDb21taXQx","url":"http://127.0.0.1:43643/repos/acme/app/git/commits/6b11044b121527eea94d39c347ea7d83123dcb4e","html_url":"http://127.0.0.1:43643/acme/app/commit/6b11044b121527eea94d39c347ea7d83123dcb4e","author":{"name":"acme","email":"acme@localhost","date":"2026-12-31T07:43:24.613Z"},"committer":{"name":"acme","email":"acme@localhost","date":"2026-12-31T07:43:24.613Z"},"message":"Initial
        commit","tree":{"sha":"de4a09fdd7c3d5deda45708f7465795ad741ee53","url":"http://127.0.0.1:43643/repos/acme/app/git/trees/de4a09fdd7c3d5deda45708f7465795ad741ee53"},"parents":[],"verification":{"verified":false,"reason":"unsigned","signature":null,"payload":null,"verified_at":null}}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: '{"content": "IyBTb3VyY2U6IHVwL2xpYiBjaS50eHQgQCBhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhIChuaWdodGx5KQpudW1weT09Mgo=",
      "encoding": "base64"}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '153'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: POST
    uri: http://127.0.0.1:43643/repos/acme/app/git/blobs
  response:
    body:
      string: '{"sha":"63b1840a3aa66f7593e6dc5f5f906c2dd4f8107e","node_id":"MDpCbG9iMg","url":"http://127.0.0.1:43643/repos/acme/app/git/blobs/63b1840a3aa66f7593e6dc5f5f906c2dd4f8107e","size":86}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 201
      message: Created
- request:
    body: '{"base_tree": "de4a09fdd7c3d5deda45708f7465795ad741ee53", "tree": [{"path":
      "req.txt", "mode": "100644", "type": "blob", "sha": "63b1840a3aa66f7593e6dc5f5f906c2dd4f8107e"}]}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '173'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: POST
    uri: http://127.0.0.1:43643/repos/acme/app/git/trees
  response:
    body:
      string: '{"sha":"41197667b051253ca4f5b797c34040c46fdf5227","url":"http://127.0.0.1:43643/repos/acme/app/git/trees/41197667b051253ca4f5b797c34040c46fdf5227","tree":[{"path":"README.md","mode":"100644","type":"blob","sha":"e2bd1550b11947a1bcbec6a139dc428f93a47d33","size":6},{"path":"req.txt","mode":"100644","type":"blob","sha":"63b1840a3aa66f7593e6dc5f5f906c2dd4f8107e","size":86}],"truncated":false}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 201
      message: Created
- request:
    body: '{"message": "deps: re-sync numpy from up/lib@nightly\n\n- numpy: up/lib@nightly
      has ==2\n\nUpstream-Commit: up/lib ci.txt @ aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      (nightly)\nDriftbot-Watch: tests\nDriftbot-Tree: 41197667b051253ca4f5b797c34040c46fdf5227\n",
      "tree": "41197667b051253ca4f5b797c34040c46fdf5227", "parents": ["6b11044b121527eea94d39c347ea7d83123dcb4e"]}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '367'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: POST
    uri: http://127.0.0.1:43643/repos/acme/app/git/commits
  response:
    body:
      string: '{"sha":"b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","node_id":"MDpDb21taXQy","url":"http://127.0.0.1:43643/repos/acme/app/git/commits/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","html_url":"http://127.0.0.1:43643/acme/app/commit/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","author":{"name":"driftbot","email":"4242+driftbot[bot]@users.noreply.github.com","date":"2026-12-31T07:43:25.751Z"},"committer":{"name":"driftbot","email":"4242+driftbot[bot]@users.noreply.github.com","date":"2026-12-31T07:43:25.751Z"},"message":"deps:
        re-sync numpy from up/lib@nightly\n\n- numpy: up/lib@nightly has ==2\n\nUpstream-Commit:
        up/lib ci.txt @ aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa (nightly)\nDriftbot-Watch:
        tests\nDriftbot-Tree: 41197667b051253ca4f5b797c34040c46fdf5227\n","tree":{"sha":"41197667b051253ca4f5b797c34040c46fdf5227","url":"http://127.0.0.1:43643/repos/acme/app/git/trees/41197667b051253ca4f5b797c34040c46fdf5227"},"parents":[{"sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","url":"http://127.0.0.1:43643/repos/acme/app/git/commits/6b11044b121527eea94d39c347ea7d83123dcb4e","html_url":"http://127.0.0.1:43643/acme/app/commit/6b11044b121527eea94d39c347ea7d83123dcb4e"}],"verification":{"verified":false,"reason":"unsigned","signature":null,"payload":null,"verified_at":null}}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 201
      message: Created
- request:
    body: '{"ref": "refs/heads/driftbot/tests/main", "sha": "b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae"}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '92'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: POST
    uri: http://127.0.0.1:43643/repos/acme/app/git/refs
  response:
    body:
      string: '{"ref":"refs/heads/driftbot/tests/main","node_id":"MDpSZWYy","url":"http://127.0.0.1:43643/repos/acme/app/git/ref/heads/driftbot/tests/main","object":{"type":"commit","sha":"b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","url":"http://127.0.0.1:43643/repos/acme/app/git/commits/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae"}}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 201
      message: Created
- request:
    body: '{"title": "deps: re-sync numpy from up/lib@nightly", "body": "Body\n\n<!--
      driftbot:1 eNpNkE2OwyAMhe/CulIpgQCVepKqC0PsBk1DInA0GlW9+0BmM8v3Pf88+y2+geMsroKxchUnEaBikwuk3FRclyVx08HTqKQLSiotI4bJ2xBsMKQuEgySbAV6AGw9W8q1dxhjpdZekhu9GwYavW0upRd2G61FcsERmkEhRtQq9oUz5GcvuL/FBvELnj1N3pftp4dDWksD9z9yu13E4ySAGMs/qDrcM6dXg4/PISjlVGecxJXLjm1SgXzcPZVEHFY+Hw84H3d/fgHlO1da
      -->", "head": "driftbot/tests/main", "base": "main", "draft": false}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '427'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: POST
    uri: http://127.0.0.1:43643/repos/acme/app/pulls
  response:
    body:
      string: '{"url":"http://127.0.0.1:43643/repos/acme/app/pulls/1","id":1,"node_id":"MDpQdWxsUmVxdWVzdDE","html_url":"http://127.0.0.1:43643/acme/app/pull/1","diff_url":"http://127.0.0.1:43643/acme/app/pull/1.diff","patch_url":"http://127.0.0.1:43643/acme/app/pull/1.patch","issue_url":"http://127.0.0.1:43643/repos/acme/app/issues/1","number":1,"state":"open","locked":false,"title":"deps:
        re-sync numpy from up/lib@nightly","user":{"login":"driftbot[bot]","id":4,"node_id":"MDpCb3Q0","avatar_url":"http://127.0.0.1:43643/avatars/u/driftbot[bot]","gravatar_id":"","url":"http://127.0.0.1:43643/users/driftbot[bot]","html_url":"http://127.0.0.1:43643/driftbot[bot]","followers_url":"http://127.0.0.1:43643/users/driftbot[bot]/followers","following_url":"http://127.0.0.1:43643/users/driftbot[bot]/following{/other_user}","gists_url":"http://127.0.0.1:43643/users/driftbot[bot]/gists{/gist_id}","starred_url":"http://127.0.0.1:43643/users/driftbot[bot]/starred{/owner}{/repo}","subscriptions_url":"http://127.0.0.1:43643/users/driftbot[bot]/subscriptions","organizations_url":"http://127.0.0.1:43643/users/driftbot[bot]/orgs","repos_url":"http://127.0.0.1:43643/users/driftbot[bot]/repos","events_url":"http://127.0.0.1:43643/users/driftbot[bot]/events{/privacy}","received_events_url":"http://127.0.0.1:43643/users/driftbot[bot]/received_events","type":"Bot","site_admin":false,"user_view_type":"public"},"body":"Body\n\n<!--
        driftbot:1 eNpNkE2OwyAMhe/CulIpgQCVepKqC0PsBk1DInA0GlW9+0BmM8v3Pf88+y2+geMsroKxchUnEaBikwuk3FRclyVx08HTqKQLSiotI4bJ2xBsMKQuEgySbAV6AGw9W8q1dxhjpdZekhu9GwYavW0upRd2G61FcsERmkEhRtQq9oUz5GcvuL/FBvELnj1N3pftp4dDWksD9z9yu13E4ySAGMs/qDrcM6dXg4/PISjlVGecxJXLjm1SgXzcPZVEHFY+Hw84H3d/fgHlO1da
        -->","created_at":"2026-12-31T07:43:25.833Z","updated_at":"2026-12-31T07:43:25.833Z","closed_at":null,"merged_at":null,"merge_commit_sha":null,"assignee":null,"assignees":[],"requested_reviewers":[],"requested_teams":[],"labels":[],"milestone":null,"draft":false,"commits_url":"http://127.0.0.1:43643/repos/acme/app/pulls/1/commits","review_comments_url":"http://127.0.0.1:43643/repos/acme/app/pulls/1/comments","review_comment_url":"http://127.0.0.1:43643/repos/acme/app/pulls/comments{/number}","comments_url":"http://127.0.0.1:43643/repos/acme/app/issues/1/comments","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","head":{"label":"acme:driftbot/tests/main","ref":"driftbot/tests/main","sha":"b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","user":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"repo":{"id":1,"node_id":"MDpSZXBvc2l0b3J5MQ","name":"app","full_name":"acme/app","private":false,"owner":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"html_url":"http://127.0.0.1:43643/acme/app","description":null,"fork":false,"url":"http://127.0.0.1:43643/repos/acme/app","forks_url":"http://127.0.0.1:43643/repos/acme/app/forks","keys_url":"http://127.0.0.1:43643/repos/acme/app/keys{/key_id}","collaborators_url":"http://127.0.0.1:43643/repos/acme/app/collaborators{/collaborator}","teams_url":"http://127.0.0.1:43643/repos/acme/app/teams","hooks_url":"http://127.0.0.1:43643/repos/acme/app/hooks","issue_events_url":"http://127.0.0.1:43643/repos/acme/app/issues/events{/number}","events_url":"http://127.0.0.1:43643/repos/acme/app/events","assignees_url":"http://127.0.0.1:43643/repos/acme/app/assignees{/user}","branches_url":"http://127.0.0.1:43643/repos/acme/app/branches{/branch}","tags_url":"http://127.0.0.1:43643/repos/acme/app/tags","blobs_url":"http://127.0.0.1:43643/repos/acme/app/git/blobs{/sha}","git_tags_url":"http://127.0.0.1:43643/repos/acme/app/git/tags{/sha}","git_refs_url":"http://127.0.0.1:43643/repos/acme/app/git/ref{/sha}","trees_url":"http://127.0.0.1:43643/repos/acme/app/git/trees{/sha}","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/{sha}","languages_url":"http://127.0.0.1:43643/repos/acme/app/languages","stargazers_url":"http://127.0.0.1:43643/repos/acme/app/stargazers","contributors_url":"http://127.0.0.1:43643/repos/acme/app/contributors","subscribers_url":"http://127.0.0.1:43643/repos/acme/app/subscribers","subscription_url":"http://127.0.0.1:43643/repos/acme/app/subscription","commits_url":"http://127.0.0.1:43643/repos/acme/app/commits{/sha}","git_commits_url":"http://127.0.0.1:43643/repos/acme/app/git/commits{/sha}","comments_url":"http://127.0.0.1:43643/repos/acme/app/comments{/number}","issue_comment_url":"http://127.0.0.1:43643/repos/acme/app/issues/comments{/number}","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/{+path}","compare_url":"http://127.0.0.1:43643/repos/acme/app/compare/{base}...{head}","merges_url":"http://127.0.0.1:43643/repos/acme/app/merges","archive_url":"http://127.0.0.1:43643/repos/acme/app/{archive_format}{/ref}","downloads_url":"http://127.0.0.1:43643/repos/acme/app/downloads","issues_url":"http://127.0.0.1:43643/repos/acme/app/issues{/number}","pulls_url":"http://127.0.0.1:43643/repos/acme/app/pulls{/number}","milestones_url":"http://127.0.0.1:43643/repos/acme/app/milestones{/number}","notifications_url":"http://127.0.0.1:43643/repos/acme/app/notifications{?since,all,participating}","labels_url":"http://127.0.0.1:43643/repos/acme/app/labels{/name}","releases_url":"http://127.0.0.1:43643/repos/acme/app/releases{/id}","deployments_url":"http://127.0.0.1:43643/repos/acme/app/deployments","created_at":"2026-12-31T07:43:24.613Z","updated_at":"2026-12-31T07:43:25.833Z","pushed_at":"2026-12-31T07:43:24.613Z","git_url":"git://127.0.0.1:43643/acme/app.git","ssh_url":"git@127.0.0.1:43643:acme/app.git","clone_url":"http://127.0.0.1:43643/acme/app.git","svn_url":"http://127.0.0.1:43643/acme/app","homepage":null,"size":1,"stargazers_count":0,"watchers_count":0,"language":null,"has_issues":true,"has_projects":true,"has_downloads":true,"has_wiki":true,"has_pages":false,"has_discussions":false,"forks_count":0,"mirror_url":null,"archived":false,"disabled":false,"open_issues_count":1,"license":null,"allow_forking":true,"is_template":false,"topics":[],"visibility":"public","forks":0,"open_issues":1,"watchers":0,"default_branch":"main","permissions":{"admin":true,"maintain":true,"push":true,"triage":true,"pull":true},"allow_rebase_merge":true,"allow_squash_merge":true,"allow_merge_commit":true,"allow_auto_merge":false,"delete_branch_on_merge":false}},"base":{"label":"acme:main","ref":"main","sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","user":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"repo":{"id":1,"node_id":"MDpSZXBvc2l0b3J5MQ","name":"app","full_name":"acme/app","private":false,"owner":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"html_url":"http://127.0.0.1:43643/acme/app","description":null,"fork":false,"url":"http://127.0.0.1:43643/repos/acme/app","forks_url":"http://127.0.0.1:43643/repos/acme/app/forks","keys_url":"http://127.0.0.1:43643/repos/acme/app/keys{/key_id}","collaborators_url":"http://127.0.0.1:43643/repos/acme/app/collaborators{/collaborator}","teams_url":"http://127.0.0.1:43643/repos/acme/app/teams","hooks_url":"http://127.0.0.1:43643/repos/acme/app/hooks","issue_events_url":"http://127.0.0.1:43643/repos/acme/app/issues/events{/number}","events_url":"http://127.0.0.1:43643/repos/acme/app/events","assignees_url":"http://127.0.0.1:43643/repos/acme/app/assignees{/user}","branches_url":"http://127.0.0.1:43643/repos/acme/app/branches{/branch}","tags_url":"http://127.0.0.1:43643/repos/acme/app/tags","blobs_url":"http://127.0.0.1:43643/repos/acme/app/git/blobs{/sha}","git_tags_url":"http://127.0.0.1:43643/repos/acme/app/git/tags{/sha}","git_refs_url":"http://127.0.0.1:43643/repos/acme/app/git/ref{/sha}","trees_url":"http://127.0.0.1:43643/repos/acme/app/git/trees{/sha}","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/{sha}","languages_url":"http://127.0.0.1:43643/repos/acme/app/languages","stargazers_url":"http://127.0.0.1:43643/repos/acme/app/stargazers","contributors_url":"http://127.0.0.1:43643/repos/acme/app/contributors","subscribers_url":"http://127.0.0.1:43643/repos/acme/app/subscribers","subscription_url":"http://127.0.0.1:43643/repos/acme/app/subscription","commits_url":"http://127.0.0.1:43643/repos/acme/app/commits{/sha}","git_commits_url":"http://127.0.0.1:43643/repos/acme/app/git/commits{/sha}","comments_url":"http://127.0.0.1:43643/repos/acme/app/comments{/number}","issue_comment_url":"http://127.0.0.1:43643/repos/acme/app/issues/comments{/number}","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/{+path}","compare_url":"http://127.0.0.1:43643/repos/acme/app/compare/{base}...{head}","merges_url":"http://127.0.0.1:43643/repos/acme/app/merges","archive_url":"http://127.0.0.1:43643/repos/acme/app/{archive_format}{/ref}","downloads_url":"http://127.0.0.1:43643/repos/acme/app/downloads","issues_url":"http://127.0.0.1:43643/repos/acme/app/issues{/number}","pulls_url":"http://127.0.0.1:43643/repos/acme/app/pulls{/number}","milestones_url":"http://127.0.0.1:43643/repos/acme/app/milestones{/number}","notifications_url":"http://127.0.0.1:43643/repos/acme/app/notifications{?since,all,participating}","labels_url":"http://127.0.0.1:43643/repos/acme/app/labels{/name}","releases_url":"http://127.0.0.1:43643/repos/acme/app/releases{/id}","deployments_url":"http://127.0.0.1:43643/repos/acme/app/deployments","created_at":"2026-12-31T07:43:24.613Z","updated_at":"2026-12-31T07:43:25.833Z","pushed_at":"2026-12-31T07:43:24.613Z","git_url":"git://127.0.0.1:43643/acme/app.git","ssh_url":"git@127.0.0.1:43643:acme/app.git","clone_url":"http://127.0.0.1:43643/acme/app.git","svn_url":"http://127.0.0.1:43643/acme/app","homepage":null,"size":1,"stargazers_count":0,"watchers_count":0,"language":null,"has_issues":true,"has_projects":true,"has_downloads":true,"has_wiki":true,"has_pages":false,"has_discussions":false,"forks_count":0,"mirror_url":null,"archived":false,"disabled":false,"open_issues_count":1,"license":null,"allow_forking":true,"is_template":false,"topics":[],"visibility":"public","forks":0,"open_issues":1,"watchers":0,"default_branch":"main","permissions":{"admin":true,"maintain":true,"push":true,"triage":true,"pull":true},"allow_rebase_merge":true,"allow_squash_merge":true,"allow_merge_commit":true,"allow_auto_merge":false,"delete_branch_on_merge":false}},"_links":{"self":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1"},"html":{"href":"http://127.0.0.1:43643/acme/app/pull/1"},"issue":{"href":"http://127.0.0.1:43643/repos/acme/app/issues/1"},"comments":{"href":"http://127.0.0.1:43643/repos/acme/app/issues/1/comments"},"review_comments":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1/comments"},"review_comment":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/comments{/number}"},"commits":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1/commits"},"statuses":{"href":"http://127.0.0.1:43643/repos/acme/app/statuses/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae"}},"author_association":"NONE","auto_merge":null,"merged":false,"mergeable":true,"rebaseable":true,"mergeable_state":"clean","merged_by":null,"comments":0,"review_comments":0,"maintainer_can_modify":true,"commits":2,"additions":0,"deletions":0,"changed_files":0}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 201
      message: Created
- request:
    body: '{"labels": ["deps"]}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '20'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: POST
    uri: http://127.0.0.1:43643/repos/acme/app/issues/1/labels
  response:
    body:
      string: '[{"id":1,"node_id":"MDpMYWJlbDE","url":"http://127.0.0.1:43643/repos/acme/app/labels/deps","name":"deps","description":null,"color":"fdf36f","default":false}]'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: '{"body": "Body\n\n<!-- driftbot:1 eNpNj8EOwiAQRP+Fs4lIoYCJX2I87OKuEi1tWowxxn93qReP82Ymu/NWT6jpqvaq0lIXtVEIC4kcIBdRaRyGXEVj5N7ogEYbqxPhOXpEj47NToMj1hKwHZB0plyW1nDOa2uj5tDH0HXcRy8u5zs1m7wnDhiYXGeIElmT2sErlEsLHN9qgnSDS/umPIbp1Z4jHmcBxx85HHbqtFHAleY/aBp8lJrvAk8fEThDWVee58wVx7pd527XlZ8v9dhQww==
      -->"}'
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      Content-Length:
      - '296'
      Content-Type:
      - application/json
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: PATCH
    uri: http://127.0.0.1:43643/repos/acme/app/pulls/1
  response:
    body:
      string: '{"url":"http://127.0.0.1:43643/repos/acme/app/pulls/1","id":1,"node_id":"MDpQdWxsUmVxdWVzdDE","html_url":"http://127.0.0.1:43643/acme/app/pull/1","diff_url":"http://127.0.0.1:43643/acme/app/pull/1.diff","patch_url":"http://127.0.0.1:43643/acme/app/pull/1.patch","issue_url":"http://127.0.0.1:43643/repos/acme/app/issues/1","number":1,"state":"open","locked":false,"title":"deps:
        re-sync numpy from up/lib@nightly","user":{"login":"driftbot[bot]","id":4,"node_id":"MDpCb3Q0","avatar_url":"http://127.0.0.1:43643/avatars/u/driftbot[bot]","gravatar_id":"","url":"http://127.0.0.1:43643/users/driftbot[bot]","html_url":"http://127.0.0.1:43643/driftbot[bot]","followers_url":"http://127.0.0.1:43643/users/driftbot[bot]/followers","following_url":"http://127.0.0.1:43643/users/driftbot[bot]/following{/other_user}","gists_url":"http://127.0.0.1:43643/users/driftbot[bot]/gists{/gist_id}","starred_url":"http://127.0.0.1:43643/users/driftbot[bot]/starred{/owner}{/repo}","subscriptions_url":"http://127.0.0.1:43643/users/driftbot[bot]/subscriptions","organizations_url":"http://127.0.0.1:43643/users/driftbot[bot]/orgs","repos_url":"http://127.0.0.1:43643/users/driftbot[bot]/repos","events_url":"http://127.0.0.1:43643/users/driftbot[bot]/events{/privacy}","received_events_url":"http://127.0.0.1:43643/users/driftbot[bot]/received_events","type":"Bot","site_admin":false,"user_view_type":"public"},"body":"Body\n\n<!--
        driftbot:1 eNpNj8EOwiAQRP+Fs4lIoYCJX2I87OKuEi1tWowxxn93qReP82Ymu/NWT6jpqvaq0lIXtVEIC4kcIBdRaRyGXEVj5N7ogEYbqxPhOXpEj47NToMj1hKwHZB0plyW1nDOa2uj5tDH0HXcRy8u5zs1m7wnDhiYXGeIElmT2sErlEsLHN9qgnSDS/umPIbp1Z4jHmcBxx85HHbqtFHAleY/aBp8lJrvAk8fEThDWVee58wVx7pd527XlZ8v9dhQww==
        -->","created_at":"2026-12-31T07:43:25.833Z","updated_at":"2026-12-31T07:43:25.911Z","closed_at":null,"merged_at":null,"merge_commit_sha":null,"assignee":null,"assignees":[],"requested_reviewers":[],"requested_teams":[],"labels":[{"id":1,"node_id":"MDpMYWJlbDE","url":"http://127.0.0.1:43643/repos/acme/app/labels/deps","name":"deps","description":null,"color":"fdf36f","default":false}],"milestone":null,"draft":false,"commits_url":"http://127.0.0.1:43643/repos/acme/app/pulls/1/commits","review_comments_url":"http://127.0.0.1:43643/repos/acme/app/pulls/1/comments","review_comment_url":"http://127.0.0.1:43643/repos/acme/app/pulls/comments{/number}","comments_url":"http://127.0.0.1:43643/repos/acme/app/issues/1/comments","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","head":{"label":"acme:driftbot/tests/main","ref":"driftbot/tests/main","sha":"b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","user":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"repo":{"id":1,"node_id":"MDpSZXBvc2l0b3J5MQ","name":"app","full_name":"acme/app","private":false,"owner":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"html_url":"http://127.0.0.1:43643/acme/app","description":null,"fork":false,"url":"http://127.0.0.1:43643/repos/acme/app","forks_url":"http://127.0.0.1:43643/repos/acme/app/forks","keys_url":"http://127.0.0.1:43643/repos/acme/app/keys{/key_id}","collaborators_url":"http://127.0.0.1:43643/repos/acme/app/collaborators{/collaborator}","teams_url":"http://127.0.0.1:43643/repos/acme/app/teams","hooks_url":"http://127.0.0.1:43643/repos/acme/app/hooks","issue_events_url":"http://127.0.0.1:43643/repos/acme/app/issues/events{/number}","events_url":"http://127.0.0.1:43643/repos/acme/app/events","assignees_url":"http://127.0.0.1:43643/repos/acme/app/assignees{/user}","branches_url":"http://127.0.0.1:43643/repos/acme/app/branches{/branch}","tags_url":"http://127.0.0.1:43643/repos/acme/app/tags","blobs_url":"http://127.0.0.1:43643/repos/acme/app/git/blobs{/sha}","git_tags_url":"http://127.0.0.1:43643/repos/acme/app/git/tags{/sha}","git_refs_url":"http://127.0.0.1:43643/repos/acme/app/git/ref{/sha}","trees_url":"http://127.0.0.1:43643/repos/acme/app/git/trees{/sha}","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/{sha}","languages_url":"http://127.0.0.1:43643/repos/acme/app/languages","stargazers_url":"http://127.0.0.1:43643/repos/acme/app/stargazers","contributors_url":"http://127.0.0.1:43643/repos/acme/app/contributors","subscribers_url":"http://127.0.0.1:43643/repos/acme/app/subscribers","subscription_url":"http://127.0.0.1:43643/repos/acme/app/subscription","commits_url":"http://127.0.0.1:43643/repos/acme/app/commits{/sha}","git_commits_url":"http://127.0.0.1:43643/repos/acme/app/git/commits{/sha}","comments_url":"http://127.0.0.1:43643/repos/acme/app/comments{/number}","issue_comment_url":"http://127.0.0.1:43643/repos/acme/app/issues/comments{/number}","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/{+path}","compare_url":"http://127.0.0.1:43643/repos/acme/app/compare/{base}...{head}","merges_url":"http://127.0.0.1:43643/repos/acme/app/merges","archive_url":"http://127.0.0.1:43643/repos/acme/app/{archive_format}{/ref}","downloads_url":"http://127.0.0.1:43643/repos/acme/app/downloads","issues_url":"http://127.0.0.1:43643/repos/acme/app/issues{/number}","pulls_url":"http://127.0.0.1:43643/repos/acme/app/pulls{/number}","milestones_url":"http://127.0.0.1:43643/repos/acme/app/milestones{/number}","notifications_url":"http://127.0.0.1:43643/repos/acme/app/notifications{?since,all,participating}","labels_url":"http://127.0.0.1:43643/repos/acme/app/labels{/name}","releases_url":"http://127.0.0.1:43643/repos/acme/app/releases{/id}","deployments_url":"http://127.0.0.1:43643/repos/acme/app/deployments","created_at":"2026-12-31T07:43:24.613Z","updated_at":"2026-12-31T07:43:25.833Z","pushed_at":"2026-12-31T07:43:24.613Z","git_url":"git://127.0.0.1:43643/acme/app.git","ssh_url":"git@127.0.0.1:43643:acme/app.git","clone_url":"http://127.0.0.1:43643/acme/app.git","svn_url":"http://127.0.0.1:43643/acme/app","homepage":null,"size":1,"stargazers_count":0,"watchers_count":0,"language":null,"has_issues":true,"has_projects":true,"has_downloads":true,"has_wiki":true,"has_pages":false,"has_discussions":false,"forks_count":0,"mirror_url":null,"archived":false,"disabled":false,"open_issues_count":1,"license":null,"allow_forking":true,"is_template":false,"topics":[],"visibility":"public","forks":0,"open_issues":1,"watchers":0,"default_branch":"main","permissions":{"admin":true,"maintain":true,"push":true,"triage":true,"pull":true},"allow_rebase_merge":true,"allow_squash_merge":true,"allow_merge_commit":true,"allow_auto_merge":false,"delete_branch_on_merge":false}},"base":{"label":"acme:main","ref":"main","sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","user":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"repo":{"id":1,"node_id":"MDpSZXBvc2l0b3J5MQ","name":"app","full_name":"acme/app","private":false,"owner":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"html_url":"http://127.0.0.1:43643/acme/app","description":null,"fork":false,"url":"http://127.0.0.1:43643/repos/acme/app","forks_url":"http://127.0.0.1:43643/repos/acme/app/forks","keys_url":"http://127.0.0.1:43643/repos/acme/app/keys{/key_id}","collaborators_url":"http://127.0.0.1:43643/repos/acme/app/collaborators{/collaborator}","teams_url":"http://127.0.0.1:43643/repos/acme/app/teams","hooks_url":"http://127.0.0.1:43643/repos/acme/app/hooks","issue_events_url":"http://127.0.0.1:43643/repos/acme/app/issues/events{/number}","events_url":"http://127.0.0.1:43643/repos/acme/app/events","assignees_url":"http://127.0.0.1:43643/repos/acme/app/assignees{/user}","branches_url":"http://127.0.0.1:43643/repos/acme/app/branches{/branch}","tags_url":"http://127.0.0.1:43643/repos/acme/app/tags","blobs_url":"http://127.0.0.1:43643/repos/acme/app/git/blobs{/sha}","git_tags_url":"http://127.0.0.1:43643/repos/acme/app/git/tags{/sha}","git_refs_url":"http://127.0.0.1:43643/repos/acme/app/git/ref{/sha}","trees_url":"http://127.0.0.1:43643/repos/acme/app/git/trees{/sha}","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/{sha}","languages_url":"http://127.0.0.1:43643/repos/acme/app/languages","stargazers_url":"http://127.0.0.1:43643/repos/acme/app/stargazers","contributors_url":"http://127.0.0.1:43643/repos/acme/app/contributors","subscribers_url":"http://127.0.0.1:43643/repos/acme/app/subscribers","subscription_url":"http://127.0.0.1:43643/repos/acme/app/subscription","commits_url":"http://127.0.0.1:43643/repos/acme/app/commits{/sha}","git_commits_url":"http://127.0.0.1:43643/repos/acme/app/git/commits{/sha}","comments_url":"http://127.0.0.1:43643/repos/acme/app/comments{/number}","issue_comment_url":"http://127.0.0.1:43643/repos/acme/app/issues/comments{/number}","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/{+path}","compare_url":"http://127.0.0.1:43643/repos/acme/app/compare/{base}...{head}","merges_url":"http://127.0.0.1:43643/repos/acme/app/merges","archive_url":"http://127.0.0.1:43643/repos/acme/app/{archive_format}{/ref}","downloads_url":"http://127.0.0.1:43643/repos/acme/app/downloads","issues_url":"http://127.0.0.1:43643/repos/acme/app/issues{/number}","pulls_url":"http://127.0.0.1:43643/repos/acme/app/pulls{/number}","milestones_url":"http://127.0.0.1:43643/repos/acme/app/milestones{/number}","notifications_url":"http://127.0.0.1:43643/repos/acme/app/notifications{?since,all,participating}","labels_url":"http://127.0.0.1:43643/repos/acme/app/labels{/name}","releases_url":"http://127.0.0.1:43643/repos/acme/app/releases{/id}","deployments_url":"http://127.0.0.1:43643/repos/acme/app/deployments","created_at":"2026-12-31T07:43:24.613Z","updated_at":"2026-12-31T07:43:25.833Z","pushed_at":"2026-12-31T07:43:24.613Z","git_url":"git://127.0.0.1:43643/acme/app.git","ssh_url":"git@127.0.0.1:43643:acme/app.git","clone_url":"http://127.0.0.1:43643/acme/app.git","svn_url":"http://127.0.0.1:43643/acme/app","homepage":null,"size":1,"stargazers_count":0,"watchers_count":0,"language":null,"has_issues":true,"has_projects":true,"has_downloads":true,"has_wiki":true,"has_pages":false,"has_discussions":false,"forks_count":0,"mirror_url":null,"archived":false,"disabled":false,"open_issues_count":1,"license":null,"allow_forking":true,"is_template":false,"topics":[],"visibility":"public","forks":0,"open_issues":1,"watchers":0,"default_branch":"main","permissions":{"admin":true,"maintain":true,"push":true,"triage":true,"pull":true},"allow_rebase_merge":true,"allow_squash_merge":true,"allow_merge_commit":true,"allow_auto_merge":false,"delete_branch_on_merge":false}},"_links":{"self":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1"},"html":{"href":"http://127.0.0.1:43643/acme/app/pull/1"},"issue":{"href":"http://127.0.0.1:43643/repos/acme/app/issues/1"},"comments":{"href":"http://127.0.0.1:43643/repos/acme/app/issues/1/comments"},"review_comments":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1/comments"},"review_comment":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/comments{/number}"},"commits":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1/commits"},"statuses":{"href":"http://127.0.0.1:43643/repos/acme/app/statuses/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae"}},"author_association":"NONE","auto_merge":null,"merged":false,"mergeable":true,"rebaseable":true,"mergeable_state":"clean","merged_by":null,"comments":0,"review_comments":0,"maintainer_can_modify":true,"commits":2,"additions":0,"deletions":0,"changed_files":0}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/pulls?head=acme%3Adriftbot%2Ftests%2Fmain&page=1&per_page=100&state=all
  response:
    body:
      string: '[{"url":"http://127.0.0.1:43643/repos/acme/app/pulls/1","id":1,"node_id":"MDpQdWxsUmVxdWVzdDE","html_url":"http://127.0.0.1:43643/acme/app/pull/1","diff_url":"http://127.0.0.1:43643/acme/app/pull/1.diff","patch_url":"http://127.0.0.1:43643/acme/app/pull/1.patch","issue_url":"http://127.0.0.1:43643/repos/acme/app/issues/1","number":1,"state":"open","locked":false,"title":"deps:
        re-sync numpy from up/lib@nightly","user":{"login":"driftbot[bot]","id":4,"node_id":"MDpCb3Q0","avatar_url":"http://127.0.0.1:43643/avatars/u/driftbot[bot]","gravatar_id":"","url":"http://127.0.0.1:43643/users/driftbot[bot]","html_url":"http://127.0.0.1:43643/driftbot[bot]","followers_url":"http://127.0.0.1:43643/users/driftbot[bot]/followers","following_url":"http://127.0.0.1:43643/users/driftbot[bot]/following{/other_user}","gists_url":"http://127.0.0.1:43643/users/driftbot[bot]/gists{/gist_id}","starred_url":"http://127.0.0.1:43643/users/driftbot[bot]/starred{/owner}{/repo}","subscriptions_url":"http://127.0.0.1:43643/users/driftbot[bot]/subscriptions","organizations_url":"http://127.0.0.1:43643/users/driftbot[bot]/orgs","repos_url":"http://127.0.0.1:43643/users/driftbot[bot]/repos","events_url":"http://127.0.0.1:43643/users/driftbot[bot]/events{/privacy}","received_events_url":"http://127.0.0.1:43643/users/driftbot[bot]/received_events","type":"Bot","site_admin":false,"user_view_type":"public"},"body":"Body\n\n<!--
        driftbot:1 eNpNj8EOwiAQRP+Fs4lIoYCJX2I87OKuEi1tWowxxn93qReP82Ymu/NWT6jpqvaq0lIXtVEIC4kcIBdRaRyGXEVj5N7ogEYbqxPhOXpEj47NToMj1hKwHZB0plyW1nDOa2uj5tDH0HXcRy8u5zs1m7wnDhiYXGeIElmT2sErlEsLHN9qgnSDS/umPIbp1Z4jHmcBxx85HHbqtFHAleY/aBp8lJrvAk8fEThDWVee58wVx7pd527XlZ8v9dhQww==
        -->","created_at":"2026-12-31T07:43:25.833Z","updated_at":"2026-12-31T07:43:25.911Z","closed_at":null,"merged_at":null,"merge_commit_sha":null,"assignee":null,"assignees":[],"requested_reviewers":[],"requested_teams":[],"labels":[{"id":1,"node_id":"MDpMYWJlbDE","url":"http://127.0.0.1:43643/repos/acme/app/labels/deps","name":"deps","description":null,"color":"fdf36f","default":false}],"milestone":null,"draft":false,"commits_url":"http://127.0.0.1:43643/repos/acme/app/pulls/1/commits","review_comments_url":"http://127.0.0.1:43643/repos/acme/app/pulls/1/comments","review_comment_url":"http://127.0.0.1:43643/repos/acme/app/pulls/comments{/number}","comments_url":"http://127.0.0.1:43643/repos/acme/app/issues/1/comments","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","head":{"label":"acme:driftbot/tests/main","ref":"driftbot/tests/main","sha":"b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","user":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"repo":{"id":1,"node_id":"MDpSZXBvc2l0b3J5MQ","name":"app","full_name":"acme/app","private":false,"owner":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"html_url":"http://127.0.0.1:43643/acme/app","description":null,"fork":false,"url":"http://127.0.0.1:43643/repos/acme/app","forks_url":"http://127.0.0.1:43643/repos/acme/app/forks","keys_url":"http://127.0.0.1:43643/repos/acme/app/keys{/key_id}","collaborators_url":"http://127.0.0.1:43643/repos/acme/app/collaborators{/collaborator}","teams_url":"http://127.0.0.1:43643/repos/acme/app/teams","hooks_url":"http://127.0.0.1:43643/repos/acme/app/hooks","issue_events_url":"http://127.0.0.1:43643/repos/acme/app/issues/events{/number}","events_url":"http://127.0.0.1:43643/repos/acme/app/events","assignees_url":"http://127.0.0.1:43643/repos/acme/app/assignees{/user}","branches_url":"http://127.0.0.1:43643/repos/acme/app/branches{/branch}","tags_url":"http://127.0.0.1:43643/repos/acme/app/tags","blobs_url":"http://127.0.0.1:43643/repos/acme/app/git/blobs{/sha}","git_tags_url":"http://127.0.0.1:43643/repos/acme/app/git/tags{/sha}","git_refs_url":"http://127.0.0.1:43643/repos/acme/app/git/ref{/sha}","trees_url":"http://127.0.0.1:43643/repos/acme/app/git/trees{/sha}","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/{sha}","languages_url":"http://127.0.0.1:43643/repos/acme/app/languages","stargazers_url":"http://127.0.0.1:43643/repos/acme/app/stargazers","contributors_url":"http://127.0.0.1:43643/repos/acme/app/contributors","subscribers_url":"http://127.0.0.1:43643/repos/acme/app/subscribers","subscription_url":"http://127.0.0.1:43643/repos/acme/app/subscription","commits_url":"http://127.0.0.1:43643/repos/acme/app/commits{/sha}","git_commits_url":"http://127.0.0.1:43643/repos/acme/app/git/commits{/sha}","comments_url":"http://127.0.0.1:43643/repos/acme/app/comments{/number}","issue_comment_url":"http://127.0.0.1:43643/repos/acme/app/issues/comments{/number}","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/{+path}","compare_url":"http://127.0.0.1:43643/repos/acme/app/compare/{base}...{head}","merges_url":"http://127.0.0.1:43643/repos/acme/app/merges","archive_url":"http://127.0.0.1:43643/repos/acme/app/{archive_format}{/ref}","downloads_url":"http://127.0.0.1:43643/repos/acme/app/downloads","issues_url":"http://127.0.0.1:43643/repos/acme/app/issues{/number}","pulls_url":"http://127.0.0.1:43643/repos/acme/app/pulls{/number}","milestones_url":"http://127.0.0.1:43643/repos/acme/app/milestones{/number}","notifications_url":"http://127.0.0.1:43643/repos/acme/app/notifications{?since,all,participating}","labels_url":"http://127.0.0.1:43643/repos/acme/app/labels{/name}","releases_url":"http://127.0.0.1:43643/repos/acme/app/releases{/id}","deployments_url":"http://127.0.0.1:43643/repos/acme/app/deployments","created_at":"2026-12-31T07:43:24.613Z","updated_at":"2026-12-31T07:43:25.833Z","pushed_at":"2026-12-31T07:43:24.613Z","git_url":"git://127.0.0.1:43643/acme/app.git","ssh_url":"git@127.0.0.1:43643:acme/app.git","clone_url":"http://127.0.0.1:43643/acme/app.git","svn_url":"http://127.0.0.1:43643/acme/app","homepage":null,"size":1,"stargazers_count":0,"watchers_count":0,"language":null,"has_issues":true,"has_projects":true,"has_downloads":true,"has_wiki":true,"has_pages":false,"has_discussions":false,"forks_count":0,"mirror_url":null,"archived":false,"disabled":false,"open_issues_count":1,"license":null,"allow_forking":true,"is_template":false,"topics":[],"visibility":"public","forks":0,"open_issues":1,"watchers":0,"default_branch":"main","permissions":{"admin":true,"maintain":true,"push":true,"triage":true,"pull":true},"allow_rebase_merge":true,"allow_squash_merge":true,"allow_merge_commit":true,"allow_auto_merge":false,"delete_branch_on_merge":false}},"base":{"label":"acme:main","ref":"main","sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","user":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"repo":{"id":1,"node_id":"MDpSZXBvc2l0b3J5MQ","name":"app","full_name":"acme/app","private":false,"owner":{"login":"acme","id":1,"node_id":"MDpPcmcx","url":"http://127.0.0.1:43643/orgs/acme","html_url":"http://127.0.0.1:43643/acme","repos_url":"http://127.0.0.1:43643/orgs/acme/repos","events_url":"http://127.0.0.1:43643/orgs/acme/events","hooks_url":"http://127.0.0.1:43643/orgs/acme/hooks","issues_url":"http://127.0.0.1:43643/orgs/acme/issues","members_url":"http://127.0.0.1:43643/orgs/acme/members{/member}","public_members_url":"http://127.0.0.1:43643/orgs/acme/public_members{/member}","avatar_url":"http://127.0.0.1:43643/avatars/o/acme","description":null,"type":"Organization","site_admin":false,"user_view_type":"public"},"html_url":"http://127.0.0.1:43643/acme/app","description":null,"fork":false,"url":"http://127.0.0.1:43643/repos/acme/app","forks_url":"http://127.0.0.1:43643/repos/acme/app/forks","keys_url":"http://127.0.0.1:43643/repos/acme/app/keys{/key_id}","collaborators_url":"http://127.0.0.1:43643/repos/acme/app/collaborators{/collaborator}","teams_url":"http://127.0.0.1:43643/repos/acme/app/teams","hooks_url":"http://127.0.0.1:43643/repos/acme/app/hooks","issue_events_url":"http://127.0.0.1:43643/repos/acme/app/issues/events{/number}","events_url":"http://127.0.0.1:43643/repos/acme/app/events","assignees_url":"http://127.0.0.1:43643/repos/acme/app/assignees{/user}","branches_url":"http://127.0.0.1:43643/repos/acme/app/branches{/branch}","tags_url":"http://127.0.0.1:43643/repos/acme/app/tags","blobs_url":"http://127.0.0.1:43643/repos/acme/app/git/blobs{/sha}","git_tags_url":"http://127.0.0.1:43643/repos/acme/app/git/tags{/sha}","git_refs_url":"http://127.0.0.1:43643/repos/acme/app/git/ref{/sha}","trees_url":"http://127.0.0.1:43643/repos/acme/app/git/trees{/sha}","statuses_url":"http://127.0.0.1:43643/repos/acme/app/statuses/{sha}","languages_url":"http://127.0.0.1:43643/repos/acme/app/languages","stargazers_url":"http://127.0.0.1:43643/repos/acme/app/stargazers","contributors_url":"http://127.0.0.1:43643/repos/acme/app/contributors","subscribers_url":"http://127.0.0.1:43643/repos/acme/app/subscribers","subscription_url":"http://127.0.0.1:43643/repos/acme/app/subscription","commits_url":"http://127.0.0.1:43643/repos/acme/app/commits{/sha}","git_commits_url":"http://127.0.0.1:43643/repos/acme/app/git/commits{/sha}","comments_url":"http://127.0.0.1:43643/repos/acme/app/comments{/number}","issue_comment_url":"http://127.0.0.1:43643/repos/acme/app/issues/comments{/number}","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/{+path}","compare_url":"http://127.0.0.1:43643/repos/acme/app/compare/{base}...{head}","merges_url":"http://127.0.0.1:43643/repos/acme/app/merges","archive_url":"http://127.0.0.1:43643/repos/acme/app/{archive_format}{/ref}","downloads_url":"http://127.0.0.1:43643/repos/acme/app/downloads","issues_url":"http://127.0.0.1:43643/repos/acme/app/issues{/number}","pulls_url":"http://127.0.0.1:43643/repos/acme/app/pulls{/number}","milestones_url":"http://127.0.0.1:43643/repos/acme/app/milestones{/number}","notifications_url":"http://127.0.0.1:43643/repos/acme/app/notifications{?since,all,participating}","labels_url":"http://127.0.0.1:43643/repos/acme/app/labels{/name}","releases_url":"http://127.0.0.1:43643/repos/acme/app/releases{/id}","deployments_url":"http://127.0.0.1:43643/repos/acme/app/deployments","created_at":"2026-12-31T07:43:24.613Z","updated_at":"2026-12-31T07:43:25.833Z","pushed_at":"2026-12-31T07:43:24.613Z","git_url":"git://127.0.0.1:43643/acme/app.git","ssh_url":"git@127.0.0.1:43643:acme/app.git","clone_url":"http://127.0.0.1:43643/acme/app.git","svn_url":"http://127.0.0.1:43643/acme/app","homepage":null,"size":1,"stargazers_count":0,"watchers_count":0,"language":null,"has_issues":true,"has_projects":true,"has_downloads":true,"has_wiki":true,"has_pages":false,"has_discussions":false,"forks_count":0,"mirror_url":null,"archived":false,"disabled":false,"open_issues_count":1,"license":null,"allow_forking":true,"is_template":false,"topics":[],"visibility":"public","forks":0,"open_issues":1,"watchers":0,"default_branch":"main","permissions":{"admin":true,"maintain":true,"push":true,"triage":true,"pull":true},"allow_rebase_merge":true,"allow_squash_merge":true,"allow_merge_commit":true,"allow_auto_merge":false,"delete_branch_on_merge":false}},"_links":{"self":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1"},"html":{"href":"http://127.0.0.1:43643/acme/app/pull/1"},"issue":{"href":"http://127.0.0.1:43643/repos/acme/app/issues/1"},"comments":{"href":"http://127.0.0.1:43643/repos/acme/app/issues/1/comments"},"review_comments":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1/comments"},"review_comment":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/comments{/number}"},"commits":{"href":"http://127.0.0.1:43643/repos/acme/app/pulls/1/commits"},"statuses":{"href":"http://127.0.0.1:43643/repos/acme/app/statuses/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae"}},"author_association":"NONE","auto_merge":null,"merged":false,"mergeable":true,"rebaseable":true,"mergeable_state":"clean","merged_by":null,"comments":0,"review_comments":0,"maintainer_can_modify":true,"commits":2,"additions":0,"deletions":0,"changed_files":0}]'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/git/matching-refs/heads/driftbot/tests/main
  response:
    body:
      string: '[{"ref":"refs/heads/driftbot/tests/main","node_id":"MDpSZWYy","url":"http://127.0.0.1:43643/repos/acme/app/git/ref/heads/driftbot/tests/main","object":{"type":"commit","sha":"b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","url":"http://127.0.0.1:43643/repos/acme/app/git/commits/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae"}}]'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/compare/6b11044b121527eea94d39c347ea7d83123dcb4e...b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae?per_page=100
  response:
    body:
      string: '{"url":"http://127.0.0.1:43643/repos/acme/app/compare/6b11044b121527eea94d39c347ea7d83123dcb4e...b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","html_url":"http://127.0.0.1:43643/acme/app/compare/6b11044b121527eea94d39c347ea7d83123dcb4e...b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","permalink_url":"http://127.0.0.1:43643/acme/app/compare/6b11044b1215...b9f6208b2024","diff_url":"http://127.0.0.1:43643/acme/app/compare/6b11044b121527eea94d39c347ea7d83123dcb4e...b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae.diff","patch_url":"http://127.0.0.1:43643/acme/app/compare/6b11044b121527eea94d39c347ea7d83123dcb4e...b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae.patch","base_commit":{"sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","node_id":"MDpDb21taXQx","commit":{"author":{"name":"acme","email":"acme@localhost","date":"2026-12-31T07:43:24.613Z"},"committer":{"name":"acme","email":"acme@localhost","date":"2026-12-31T07:43:24.613Z"},"message":"Initial
        commit","tree":{"sha":"de4a09fdd7c3d5deda45708f7465795ad741ee53","url":"http://127.0.0.1:43643/repos/acme/app/git/trees/de4a09fdd7c3d5deda45708f7465795ad741ee53"},"url":"http://127.0.0.1:43643/repos/acme/app/git/commits/6b11044b121527eea94d39c347ea7d83123dcb4e","comment_count":0,"verification":{"verified":false,"reason":"unsigned","signature":null,"payload":null,"verified_at":null}},"url":"http://127.0.0.1:43643/repos/acme/app/commits/6b11044b121527eea94d39c347ea7d83123dcb4e","html_url":"http://127.0.0.1:43643/acme/app/commit/6b11044b121527eea94d39c347ea7d83123dcb4e","comments_url":"http://127.0.0.1:43643/repos/acme/app/commits/6b11044b121527eea94d39c347ea7d83123dcb4e/comments","author":null,"committer":null,"parents":[]},"merge_base_commit":{"sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","node_id":"MDpDb21taXQx","commit":{"author":{"name":"acme","email":"acme@localhost","date":"2026-12-31T07:43:24.613Z"},"committer":{"name":"acme","email":"acme@localhost","date":"2026-12-31T07:43:24.613Z"},"message":"Initial
        commit","tree":{"sha":"de4a09fdd7c3d5deda45708f7465795ad741ee53","url":"http://127.0.0.1:43643/repos/acme/app/git/trees/de4a09fdd7c3d5deda45708f7465795ad741ee53"},"url":"http://127.0.0.1:43643/repos/acme/app/git/commits/6b11044b121527eea94d39c347ea7d83123dcb4e","comment_count":0,"verification":{"verified":false,"reason":"unsigned","signature":null,"payload":null,"verified_at":null}},"url":"http://127.0.0.1:43643/repos/acme/app/commits/6b11044b121527eea94d39c347ea7d83123dcb4e","html_url":"http://127.0.0.1:43643/acme/app/commit/6b11044b121527eea94d39c347ea7d83123dcb4e","comments_url":"http://127.0.0.1:43643/repos/acme/app/commits/6b11044b121527eea94d39c347ea7d83123dcb4e/comments","author":null,"committer":null,"parents":[]},"status":"ahead","ahead_by":1,"behind_by":0,"total_commits":1,"commits":[{"sha":"b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","node_id":"MDpDb21taXQy","commit":{"author":{"name":"driftbot","email":"4242+driftbot[bot]@users.noreply.github.com","date":"2026-12-31T07:43:25.751Z"},"committer":{"name":"driftbot","email":"4242+driftbot[bot]@users.noreply.github.com","date":"2026-12-31T07:43:25.751Z"},"message":"deps:
        re-sync numpy from up/lib@nightly\n\n- numpy: up/lib@nightly has ==2\n\nUpstream-Commit:
        up/lib ci.txt @ aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa (nightly)\nDriftbot-Watch:
        tests\nDriftbot-Tree: 41197667b051253ca4f5b797c34040c46fdf5227\n","tree":{"sha":"41197667b051253ca4f5b797c34040c46fdf5227","url":"http://127.0.0.1:43643/repos/acme/app/git/trees/41197667b051253ca4f5b797c34040c46fdf5227"},"url":"http://127.0.0.1:43643/repos/acme/app/git/commits/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","comment_count":0,"verification":{"verified":false,"reason":"unsigned","signature":null,"payload":null,"verified_at":null}},"url":"http://127.0.0.1:43643/repos/acme/app/commits/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","html_url":"http://127.0.0.1:43643/acme/app/commit/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","comments_url":"http://127.0.0.1:43643/repos/acme/app/commits/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae/comments","author":{"login":"driftbot[bot]","id":4,"node_id":"MDpCb3Q0","avatar_url":"http://127.0.0.1:43643/avatars/u/driftbot[bot]","gravatar_id":"","url":"http://127.0.0.1:43643/users/driftbot[bot]","html_url":"http://127.0.0.1:43643/driftbot[bot]","followers_url":"http://127.0.0.1:43643/users/driftbot[bot]/followers","following_url":"http://127.0.0.1:43643/users/driftbot[bot]/following{/other_user}","gists_url":"http://127.0.0.1:43643/users/driftbot[bot]/gists{/gist_id}","starred_url":"http://127.0.0.1:43643/users/driftbot[bot]/starred{/owner}{/repo}","subscriptions_url":"http://127.0.0.1:43643/users/driftbot[bot]/subscriptions","organizations_url":"http://127.0.0.1:43643/users/driftbot[bot]/orgs","repos_url":"http://127.0.0.1:43643/users/driftbot[bot]/repos","events_url":"http://127.0.0.1:43643/users/driftbot[bot]/events{/privacy}","received_events_url":"http://127.0.0.1:43643/users/driftbot[bot]/received_events","type":"Bot","site_admin":false,"user_view_type":"public"},"committer":{"login":"driftbot[bot]","id":4,"node_id":"MDpCb3Q0","avatar_url":"http://127.0.0.1:43643/avatars/u/driftbot[bot]","gravatar_id":"","url":"http://127.0.0.1:43643/users/driftbot[bot]","html_url":"http://127.0.0.1:43643/driftbot[bot]","followers_url":"http://127.0.0.1:43643/users/driftbot[bot]/followers","following_url":"http://127.0.0.1:43643/users/driftbot[bot]/following{/other_user}","gists_url":"http://127.0.0.1:43643/users/driftbot[bot]/gists{/gist_id}","starred_url":"http://127.0.0.1:43643/users/driftbot[bot]/starred{/owner}{/repo}","subscriptions_url":"http://127.0.0.1:43643/users/driftbot[bot]/subscriptions","organizations_url":"http://127.0.0.1:43643/users/driftbot[bot]/orgs","repos_url":"http://127.0.0.1:43643/users/driftbot[bot]/repos","events_url":"http://127.0.0.1:43643/users/driftbot[bot]/events{/privacy}","received_events_url":"http://127.0.0.1:43643/users/driftbot[bot]/received_events","type":"Bot","site_admin":false,"user_view_type":"public"},"parents":[{"sha":"6b11044b121527eea94d39c347ea7d83123dcb4e","url":"http://127.0.0.1:43643/repos/acme/app/commits/6b11044b121527eea94d39c347ea7d83123dcb4e","html_url":"http://127.0.0.1:43643/acme/app/commit/6b11044b121527eea94d39c347ea7d83123dcb4e"}]}],"files":[{"sha":"63b1840a3aa66f7593e6dc5f5f906c2dd4f8107e","filename":"req.txt","status":"added","additions":2,"deletions":0,"changes":2,"blob_url":"http://127.0.0.1:43643/acme/app/blob/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae/req.txt","raw_url":"http://127.0.0.1:43643/acme/app/raw/b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae/req.txt","contents_url":"http://127.0.0.1:43643/repos/acme/app/contents/req.txt?ref=b9f6208b20240cebd97bb7b5f210a5ef0b9f43ae","patch":"@@
        -0,0 +1,2 @@\n+# Source: up/lib ci.txt @ aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
        (nightly)\n+numpy==2"}]}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate
      Connection:
      - keep-alive
      User-Agent:
      - driftbot/0.1.0
      X-GitHub-Api-Version:
      - '2022-11-28'
    method: GET
    uri: http://127.0.0.1:43643/repos/acme/app/pulls/99
  response:
    body:
      string: '{"message":"Not Found","documentation_url":"https://emulate.dev/github"}'
    headers:
      content-type:
      - application/json; charset=UTF-8
    status:
      code: 404
      message: Not Found
version: 1
