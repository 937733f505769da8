package tasks

import (
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Domain is a field of work that tasks are grouped by.
type Domain struct {
	Name  string
	Skill string // the skill that is recommended for it; "" if none is

	keywords string
}

// AllDomains lists the domains in the order in which they are reported.
func AllDomains() []Domain {
	return []Domain{
		{"api", "api-master", "api, apis, endpoint, endpoints, rest, restful, graphql, grpc, openapi, request, requests, response, responses, http, webhook, webhooks, 接口, 端点, エンドポイント, 엔드포인트"},
		{"testing", "test-guardian", "test, tests, testing, e2e, coverage, assert, assertions, pytest, jest, vitest, playwright, 测试, 測試, テスト, 테스트, teste, testes, pruebas, тест, тесты"},
		{"deployment", "deploy-sage", "deploy, deploys, deploying, deployment, deployments, docker, dockerfile, kubernetes, k8s, ci/cd, ci, pipeline, pipelines, container, containers, helm, terraform, 部署, 容器, デプロイ, コンテナ, 배포, despliegue, деплой"},
		{"documentation", "doc-genius", "readme, docs, documentation, wiki, guide, guides, tutorial, tutorials, code comment, code comments, doc comment, doc comments, docstring, docstrings, 文档, 文檔, 教程, ドキュメント, 문서, documentação, documentación, dokumentation, документация, документацию"},
		{"database", "db-wizard", "database, databases, db, sql, query, queries, migration, migrations, schema, schemas, postgres, postgresql, mysql, sqlite, mongo, mongodb, orm, 数据库, 資料庫, データベース, 데이터베이스, banco de dados, base de datos, datenbank, база данных"},
		{"performance", "perf-optimizer", "performance, optimize, optimise, optimization, optimisation, cache, caching, speed, latency, throughput, profiling, 性能, 缓存, 效能, パフォーマンス, キャッシュ, 성능, desempenho, rendimiento, производительность"},
		{"security", "security-shield", "security, auth, oauth, authentication, authorization, authorisation, encrypt, encrypted, encryption, permission, permissions, jwt, xss, csrf, 安全, 认证, 認證, 权限, 加密, セキュリティ, 認証, 暗号化, 보안, 인증, segurança, seguridad, sicherheit, безопасность"},
		{"data_processing", "data-wizard", "data, etl, transform, parse, parsing, csv, json, xml, processing, 数据处理, データ処理"},
		{"frontend", "", "ui, frontend, front end, react, vue, angular, svelte, component, components, css, html, 前端, 界面, フロントエンド, 프론트엔드"},
		{"backend", "", "backend, back end, server, servers, api, service, services, microservice, microservices, handler, handlers, 后端, 後端, 服务器, バックエンド, サーバー, 백엔드, 서버"},
	}
}

type domainWords struct {
	name string
	vocabulary
}

var domainVocabularies = sync.OnceValue(func() (all []domainWords) {
	for _, d := range AllDomains() {
		all = append(all, domainWords{d.Name, vocabularyOf(d.keywords)})
	}
	return all
})

// falseFriends removes the everyday phrases that hold a keyword in another sense.
var falseFriends = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(" pull request", " pr", " merge request", " pr", " feature request", " wish",
		" the rest ", " ", " rest of ", " ", " at rest ", " ")
})

// Domains names every domain that has a keyword in text, as a whole word.
func Domains(text string) []string {
	p := phrase(falseFriends().Replace(string(phraseOf(text))))
	names := []string{}
	for _, d := range domainVocabularies() {
		if d.in(p) {
			names = append(names, d.name)
		}
	}
	return names
}

// looseKeywords have a meaning outside their domain too.
const looseKeywords = "rest request requests response responses coverage assert pipeline pipelines container containers guide " +
	"query queries migration migrations schema schemas speed permission permissions data transform parse parsing json processing"

// IsAbout reports whether the domain is the task's subject. A keyword deep in a
// long description is said in passing. Strictly, so is a loose one, or part of a name.
func (t Task) IsAbout(domain string, strictly bool) bool {
	const lead = 100 // characters
	if !slices.Contains(t.Domains, domain) {
		return false
	}
	words := slices.DeleteFunc(strings.Fields(markdown.Clip(t.Text, lead)), func(word string) bool {
		return strictly && (strings.ContainsAny(word, "`_") || slices.ContainsFunc(phraseOf(word).words(), func(w string) bool { return lex.In(w, looseKeywords) }))
	})
	return slices.Contains(Domains(strings.Join(words, " ")), domain)
}
