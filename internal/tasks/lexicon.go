package tasks

import "sync"

// lexicon holds the words by which a document says what its parts are.
type lexicon struct {
	// Of headings and status cells.
	unfinished, underway, finished, dropped vocabulary
	// Of headings alone.
	planned, period, demands, aside, background vocabulary
	// Of items.
	verbs, taskVerbs, modals, closingVerbs vocabulary
	// Of table headers.
	subjectColumns, statusColumns, otherColumns vocabulary
	// Of manuals.
	manualTitles, manualOpenings, manualHeadings, manualFolders, docFolders vocabulary
	// Of files and folders that are about a plan, and are none.
	writeUps vocabulary
}

const taskVerbs = "add, build, create, fix, implement, improve, migrate, refactor, remove, rename, replace, rewrite, upgrade, " +
	"实现, 添加, 新增, 增加, 修复, 重构, 實現, 修復"

var words = sync.OnceValue(func() *lexicon {
	return &lexicon{
		unfinished: vocabularyOf("not done, not yet, not implemented, not started, not completed, not fixed, to be done, to be implemented, to be completed, to be fixed, " +
			"needs done, partially, partial, incomplete, remaining, 未完成, 未实现, 未完了, 未実装, 未着手, 待完成, 미완료"),
		underway: vocabularyOf("in progress, wip, doing, underway, ongoing, in development, in flight, working on, 🚧, 🔄, " +
			"进行中, 進行中, 开发中, 開發中, 作業中, 진행 중, em andamento, en progreso, en curso, en cours, in arbeit, в работе"),
		finished: vocabularyOf("done, completed, shipped, released, finished, implemented, delivered, resolved, fixed, closed, archive, archived, release history, version history, revision history, changelog, ✅, ✔, ✓, ☑, " +
			"已完成, 已实现, 已實現, 已发布, 已上线, 已修复, 完了, 実装済, 対応済, 완료, concluído, concluídas, feito, completado, hecho, terminé, erledigt, готово, сделано"),
		dropped: vocabularyOf("out of scope, not in scope, non goal, non goals, won't, wont, wontfix, will not, not planned, not doing, cancelled, canceled, rejected, dropped, abandoned, excluded, " +
			"不做, 非目标, 不包含, 范围外, 已取消, 対象外, スコープ外, 제외, fora do escopo, fuera de alcance"),
		planned: vocabularyOf("todo, todos, to do, to dos, backlog, planned, next, later, future, upcoming, pending, wishlist, wish list, ideas, action items, open items, open tasks, " +
			"known issues, bugs, short term, near term, medium term, mid term, long term, nice to have, must have, should have, 📋, ⏳, " +
			"待办, 待辦, 计划, 計劃, 规划, 規劃, 后续, 未来, 下一步, 今後, 予定, 할 일, 예정, 향후, pendente, pendentes, pendiente, pendientes, próximos, à faire, geplant, планы"),
		period: vocabularyOf("phase, step, milestone, milestones, sprint, q1, q2, q3, q4, now, mvp, priority, priorities, tasks, deliverables, improvements, enhancements, " +
			"阶段, 里程碑, 任务, フェーズ, タスク, 단계, fase"),
		demands: vocabularyOf("requirement, requirements, feature, features, in scope, user stories, 功能需求, 需求明细, 功能清单, 核心功能, mvp 功能, 要件, 機能, 요구사항, 기능, requisitos, funcionalidades, anforderungen, требования"),
		aside: vocabularyOf("notes, references, links, resources, legend, contents, toc, background, context, overview, about, see also, related, contributing, contribute, get involved, " +
			"how, why, license, glossary, decisions, rationale, conventions, acceptance, files, 目录, 背景, 参考, 备注, 说明, 参与, 目次"),
		background: vocabularyOf("vision, mission, philosophy, principles, values, purpose, introduction, summary, problem, motivation, goals, objectives, audience, users, personas, journey, journeys, flow, flows, use cases, scenarios, " +
			"metrics, kpis, criteria, risks, assumptions, constraints, dependencies, questions, terminology, definitions, architecture, stack, current, currently, existing, status, snapshot, " +
			"competitive, competitors, alternatives, benefits, process, disclaimer, feedback, community, timeline, example, examples, fields, traceability, " +
			"愿景, 痛点, 原则, 画像, 场景, 指标, 标准, 风险, 架构, 当前, 概述, 概要, 用語, 개요, 목표"),
		taskVerbs: vocabularyOf(taskVerbs),
		verbs: vocabularyOf(taskVerbs + ", allow, automate, avoid, bump, change, clean, complete, configure, consider, convert, define, delete, deploy, deprecate, design, detect, develop, document, drop, " +
			"enable, enforce, ensure, evaluate, expand, explore, expose, extend, extract, figure out, finish, generate, handle, integrate, introduce, investigate, let, make, merge, move, " +
			"optimise, optimize, port, prevent, provide, publish, reduce, research, rework, set up, setup, ship, show, simplify, split, support, switch, test, update, use, validate, verify, write, " +
			"支持, 完善, 优化, 優化, 整合, 建立, 编写, 开发, 集成, adicionar, criar, implementar, corrigir, agregar, añadir, crear, corregir, ajouter, corriger, добавить, исправить, реализовать, сделать"),
		closingVerbs:   vocabularyOf("実装, 追加, 作成, 修正, 対応, 改善, 구현, 추가, 수정, 개선, hinzufügen, implementieren"),
		modals:         vocabularyOf("shall, must, should, needs to, need to, 必须, 必須, 应当, 应支持, なければならない, ものとする, 해야, deve, debe, doit, muss, должен, должна"),
		subjectColumns: vocabularyOf("task, tasks, item, feature, features, requirement, bug, issue, title, deliverable, work, what, 功能, 任务, 需求, タスク, 機能, 기능, 작업"),
		statusColumns:  vocabularyOf("status, state, done, progress, 状态, 狀態, 状態, ステータス, 상태, estado"),
		otherColumns:   vocabularyOf("metric, metrics, kpi, risk, role, term, question, 指标, 风险"),

		manualTitles:   vocabularyOf("guide, tutorial, manual, how to, writing, using, command, commands, reference, template, rules, 指南, 教程, ガイド"),
		manualOpenings: vocabularyOf("this guide, this tutorial, this article, this post, this page, this command, shows you how, explains how, learn how, you are a, you are an, 本指南, 本教程, このガイド"),
		manualHeadings: vocabularyOf("usage, example, examples, quick start, quickstart, getting started, faq, flags, options, installation, commands, synopsis, troubleshooting, quick reference, best practices, " +
			"arguments, parameters, technical reference, how to"),
		manualFolders: vocabularyOf("tutorial, tutorials, guide, guides, manual, reference, references, howto"),
		docFolders:    vocabularyOf("doc, docs, documentation, website, wiki"),
		writeUps:      vocabularyOf("report, checklist, review, analysis, research, solutions, retrospective, postmortem"),
	}
})
