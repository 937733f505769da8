package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Stack is the technology in use, by role, the most used first.
type Stack struct {
	Frameworks []string // servers and full-stack frameworks
	Frontend   []string
	Databases  []string
	ORMs       []string
	Auth       []string
	Styling    []string
	Testing    []string
	Services   []string // outside services, queues and caches
	Deployment []string
}

// Each line of these tables is a technology's name, then the dependencies that
// show it. A dependency that ends in * is a prefix.
const (
	frameworks = `Next.js: next
Nuxt: nuxt
SvelteKit: @sveltejs/kit
Remix: @remix-run/node @react-router/node
Astro: astro
NestJS: @nestjs/core
Express: express
Fastify: fastify
Koa: koa
Hono: hono
tRPC: @trpc/server
FastAPI: fastapi
Flask: flask
Django: django
Django REST framework: djangorestframework
gin: github.com/gin-gonic/gin
chi: github.com/go-chi/chi*
echo: github.com/labstack/echo*
Fiber: github.com/gofiber/fiber*
gorilla/mux: github.com/gorilla/mux
gRPC: google.golang.org/grpc tonic grpcio @grpc/grpc-js
Spring Boot: org.springframework.boot:*
axum: axum
Actix Web: actix-web
Rocket: rocket
Rails: rails
Laravel: laravel/framework
Symfony: symfony/framework-bundle`
	frontend = `React: react
React Native: react-native
Vue: vue
Angular: @angular/core
Svelte: svelte
Solid: solid-js
Ember: ember-source
htmx: htmx.org
Electron: electron
Tauri: tauri`
	databases = `PostgreSQL: prisma:postgresql pg postgres @neondatabase/serverless @vercel/postgres psycopg* asyncpg github.com/lib/pq github.com/jackc/pgx* gorm.io/driver/postgres org.postgresql:* tokio-postgres sqlx/postgres diesel/postgres diesel-async/postgres
MySQL: prisma:mysql mysql mysql2 mysqlclient pymysql @planetscale/database github.com/go-sql-driver/mysql gorm.io/driver/mysql mysql:* com.mysql:* sqlx/mysql diesel/mysql
SQLite: prisma:sqlite sqlite3 better-sqlite3 @libsql/client aiosqlite github.com/mattn/go-sqlite3 modernc.org/sqlite gorm.io/driver/sqlite github.com/glebarez/sqlite rusqlite sqlx/sqlite diesel/sqlite org.xerial:*
MongoDB: prisma:mongodb mongodb mongoose pymongo motor go.mongodb.org/* org.springframework.boot:spring-boot-starter-data-mongodb
SQL Server: prisma:sqlserver mssql com.microsoft.sqlserver:*
H2: com.h2database:h2
ClickHouse: @clickhouse/client clickhouse* github.com/clickhouse/*
bbolt: go.etcd.io/bbolt`
	orms = `Prisma: prisma @prisma/client
Drizzle: drizzle-orm
TypeORM: typeorm
Sequelize: sequelize
Mongoose: mongoose
MikroORM: @mikro-orm/core
Kysely: kysely
Knex: knex
SQLAlchemy: sqlalchemy flask-sqlalchemy
SQLModel: sqlmodel
GORM: gorm.io/gorm github.com/jinzhu/gorm
XORM: xorm.io/xorm
ent: entgo.io/ent
JPA: org.springframework.boot:spring-boot-starter-data-jpa org.hibernate:hibernate-core org.hibernate.orm:*
MyBatis: org.mybatis* com.baomidou:*
Diesel: diesel
SeaORM: sea-orm
SQLx: sqlx`
	auth = `Clerk: @clerk/*
Auth.js: next-auth @auth/*
Better Auth: better-auth
Auth0: @auth0/* auth0
Passport: passport
Lucia: lucia
django-allauth: django-allauth
Flask-Login: flask-login
Authlib: authlib
Spring Security: org.springframework.boot:spring-boot-starter-security org.springframework.security:*
Devise: devise
OpenID Connect: openid-client github.com/coreos/go-oidc* github.com/zitadel/oidc* openidconnect
JWT: jsonwebtoken jose pyjwt python-jose github.com/golang-jwt/* github.com/go-chi/jwtauth* io.jsonwebtoken:*`
	styling = `Tailwind CSS: tailwindcss
Material UI: @mui/material @material-ui/core
Angular Material: @angular/material
Chakra UI: @chakra-ui/react
Mantine: @mantine/core
Ant Design: antd
Vuetify: vuetify
Bootstrap: bootstrap
Bulma: bulma
styled-components: styled-components
Sass: sass`
	testTools = `Vitest: vitest
Jest: jest
Mocha: mocha
Playwright: @playwright/test playwright
Cypress: cypress
pytest: pytest
testify: github.com/stretchr/testify
Ginkgo: github.com/onsi/ginkgo*
JUnit: junit:* org.junit* org.springframework.boot:spring-boot-starter-test
RSpec: rspec*
PHPUnit: phpunit/phpunit`
	services = `Redis: redis ioredis @upstash/redis django-redis github.com/redis/* github.com/go-redis/* org.springframework.boot:spring-boot-starter-data-redis
Kafka: kafkajs kafka-python confluent-kafka github.com/segmentio/kafka-go org.springframework.kafka:* rdkafka
RabbitMQ: amqplib pika github.com/rabbitmq/* org.springframework.boot:spring-boot-starter-amqp
NATS: nats github.com/nats-io/nats.go
Celery: celery
BullMQ: bullmq bull
Sidekiq: sidekiq
Elasticsearch: elasticsearch @elastic/elasticsearch github.com/elastic/go-elasticsearch*
Meilisearch: meilisearch
Stripe: stripe github.com/stripe/* com.stripe:*
AWS: @aws-sdk/* aws-sdk* boto3 github.com/aws/* software.amazon.awssdk:*
Supabase: @supabase/* supabase
Firebase: firebase firebase-admin
OpenAI: openai @ai-sdk/openai
Anthropic: anthropic @anthropic-ai/sdk @ai-sdk/anthropic
Resend: resend
SendGrid: sendgrid @sendgrid/mail
Twilio: twilio
Sentry: @sentry/* sentry-sdk sentry github.com/getsentry/*
PostHog: posthog*`
	// These are shown by the names of files.
	deployment = `Docker: dockerfile* containerfile
Docker Compose: docker-compose* compose.yml compose.yaml
Kubernetes: kustomization.yaml chart.yaml skaffold.yaml
Vercel: vercel.json
Netlify: netlify.toml
Fly.io: fly.toml
Render: render.yaml
Railway: railway.json railway.toml
Heroku: procfile heroku.yml
Cloudflare Workers: wrangler.toml wrangler.json*
Serverless: serverless.yml
Terraform: main.tf`
)

// StackOf names the technologies that dependencies and files show. Weight says
// how many files import a dependency, which decides the order within a role.
func StackOf(dependencies []Dependency, files []string, weight func(dependency string) int) Stack {
	all, shipped := map[string]int{}, map[string]int{}
	for _, d := range dependencies {
		for _, feature := range append([]string{""}, d.Features...) {
			name := strings.TrimSuffix(strings.ToLower(d.Name)+"/"+feature, "/")
			if all[name] = weight(d.Name); !d.Dev {
				shipped[name] = all[name]
			}
		}
	}
	names := map[string]int{}
	for _, file := range files {
		names[strings.ToLower(path.Base(file))] = 0
	}
	return Stack{
		Frameworks: present(frameworks, shipped), Frontend: present(frontend, all), Databases: present(databases, shipped),
		ORMs: present(orms, all), Auth: present(auth, shipped), Styling: present(styling, all), Testing: present(testTools, all),
		Services: present(services, shipped), Deployment: present(deployment, names),
	}
}

func present(table string, have map[string]int) (found []string) {
	weights := map[string]int{}
	for line := range strings.Lines(table) {
		technology, signs, _ := strings.Cut(line, ": ")
		for sign := range strings.FieldsSeq(signs) {
			if weight, ok := have[sign]; ok {
				weights[technology] += 1 + weight
			} else if prefix, isPrefix := strings.CutSuffix(sign, "*"); isPrefix {
				for name, weight := range have {
					if strings.HasPrefix(name, prefix) {
						weights[technology] = max(weights[technology], 1+weight)
					}
				}
			}
		}
		if weights[technology] > 0 {
			found = append(found, technology)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	return found
}
